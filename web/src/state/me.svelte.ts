/** Who is logged in. The screens that read `person` are shown only once someone is. */
import { api, data, reader, type Schema } from "../lib/api";

class Me {
  person = $state.raw<Schema["Person"]>({
    id: 0,
    name: "",
    role: "volunteer",
    facts: {},
    simulated: false,
  });
  /** Whether they came by the project's key, and not by a password. */
  byKey = false;
  /** Whether the connection can be overheard. */
  inClear = false;

  /** Ask the server, and return whether anyone is logged in. */
  async load(): Promise<boolean> {
    const { person, by_key, in_clear } = await data(api.GET("/api/account"));
    [this.byKey, this.inClear] = [by_key, in_clear];
    reader.isOwner = by_key;
    if (person) this.person = person;
    return person !== null;
  }
}

export const me = new Me();
