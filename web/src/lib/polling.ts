/** Do something now, and again after each pause while the page is seen. Returns how to stop. */
export function poll(milliseconds: number, work: () => Promise<unknown>): () => void {
  let timer: ReturnType<typeof setTimeout>;
  let stopped = false;
  async function round(first = false) {
    if (first || !document.hidden) await work();
    if (!stopped) timer = setTimeout(round, milliseconds);
  }
  timer = setTimeout(round, 0, true);
  return () => {
    stopped = true;
    clearTimeout(timer);
  };
}
