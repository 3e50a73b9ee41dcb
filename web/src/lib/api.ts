/** The server's routes, typed from its OpenAPI schema. A refusal is thrown as an `ApiError`. */
import createClient from "openapi-fetch";
import type { components, paths } from "../../schema";
import { t } from "./messages";

export type Schema = components["schemas"];
export class ApiError extends Error {}

export const api = createClient<paths>();
api.use({
  async onResponse({ response }) {
    if (response.ok) return;
    const body = await response.json().catch(() => ({}));
    throw new ApiError(body.detail ?? t("error.server"));
  },
  onError: () => new ApiError(t("error.offline")),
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
