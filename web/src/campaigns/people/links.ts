/** An invitation or a reset link, in the address's fragment. */
export interface Link {
  kind: "join" | "reset";
  token: string;
}

export function readLink(): Link | undefined {
  const found = /^#(join|reset)=(\w*)/.exec(location.hash);
  return found ? { kind: found[1] as Link["kind"], token: found[2] } : undefined;
}

export const day = (seconds: number) =>
  new Date(seconds * 1000).toLocaleDateString("en-GB", { dateStyle: "medium" });
