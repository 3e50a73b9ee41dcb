/** Gives the keyboard to a screen's way on, so that Enter takes it. */
export function focused(element: HTMLElement): void {
  element.focus({ preventScroll: true });
}

/** Whether a key is meant for a field, a dialog or a menu, and not for the task. */
export function isElsewhere({ target, defaultPrevented }: KeyboardEvent): boolean {
  const field = "textarea, select, input:not([type=radio], [type=checkbox]), [popover]";
  const typing = target instanceof Element && target.closest(field);
  return Boolean(defaultPrevented || typing || document.querySelector("dialog[open]"));
}
