/** The key of an event, unless it is meant for a field, a dialog or the browser. */
export function shortcut(event: KeyboardEvent): string | undefined {
  const busy = "textarea, dialog, [popover], input:not([type=radio], [type=checkbox])";
  const taken = event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey;
  if (!taken && !(event.target as Element).closest(busy)) return event.key.toLowerCase();
}

/** Whether Enter would press what has the focus. */
export const isPressable = (event: KeyboardEvent) =>
  Boolean((event.target as Element).closest("button, a, select, summary"));
