/** The server's routes, typed from its OpenAPI schema. A refusal is thrown as an `ApiError`. */
import createClient from "openapi-fetch";
import type { components, paths } from "../../schema";
import { t, type Message } from "./messages";

export type Schema = components["schemas"];

export class ApiError extends Error {
  /** The HTTP status; none where the server did not answer. */
  status?: number;

  constructor(message: string, status?: number) {
    super(message);
    this.status = status;
  }
}

/** Fired on the window when the server no longer knows the caller. */
export const LOGGED_OUT = "landloom:logged-out";

/** Only the owner has the server's terminal, and can be sent to it. */
export const reader = { isOwner: false };
const trouble = (kind: "offline" | "server") =>
  t(reader.isOwner ? `error.${kind}` : `account.trouble.${kind}`);

/** The error for a refusal, in the reader's language where the server gives a `reason`. */
export async function refusal(response: Response): Promise<ApiError> {
  const { status } = response;
  const { detail, reason } = await response.json().catch(() => ({}));
  if (status === 401) {
    dispatchEvent(new Event(LOGGED_OUT));
    return new ApiError(t("account.expired"), status);
  }
  const text = reason ? t(`account.refused.${reason}` as Message) : detail;
  return new ApiError(text ?? trouble(status > 501 ? "offline" : "server"), status);
}

export const api = createClient<paths>();
api.use({
  async onResponse({ response }) {
    if (!response.ok) throw await refusal(response);
  },
  onError: () => new ApiError(trouble("offline")),
});

export async function data<T>(reply: Promise<{ data?: T }>): Promise<T> {
  return (await reply).data as T;
}

export const BYTES = { parseAs: "arrayBuffer" } as const;

/** Split a reply that holds a uint16 for each of `count` rows, and then bytes. */
export function halves(buffer: ArrayBuffer, count: number): [Uint16Array, Uint8Array] {
  return [new Uint16Array(buffer, 0, count), new Uint8Array(buffer, 2 * count)];
}

export const pause = (milliseconds: number) => new Promise((go) => setTimeout(go, milliseconds));

/** A path as it was typed or pasted; Windows copies one in quotes. */
export const unquoted = (path: string) => path.trim().replace(/^"(.*)"$/, "$1");
