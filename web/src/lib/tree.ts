interface Node {
  id: number;
  parent_id: number | null;
}

/** Parents before their children, each with its depth. */
export function asTree<T extends Node>(nodes: T[]): (T & { depth: number })[] {
  const below = (parent: number | null, depth: number): (T & { depth: number })[] =>
    nodes
      .filter((node) => node.parent_id === parent)
      .flatMap((node) => [{ ...node, depth }, ...below(node.id, depth + 1)]);
  return below(null, 0);
}
