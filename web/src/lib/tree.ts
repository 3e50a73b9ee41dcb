interface Node {
  id: number;
  parent_id: number | null;
}

/** Parents before their children, each with its depth. */
export function asTree<T extends Node>(nodes: T[]): (T & { depth: number })[] {
  const children = Map.groupBy(nodes, (node) => node.parent_id);
  const below = (parent: number | null, depth: number): (T & { depth: number })[] =>
    (children.get(parent) ?? []).flatMap((node) => [
      { ...node, depth },
      ...below(node.id, depth + 1),
    ]);
  return below(null, 0);
}
