import type { Schema } from "../../lib/api";

/** What the parts of a case's screen are given. `act` shows the case that a request returns. */
export interface Acting {
  briefing: Schema["Briefing"];
  found: Schema["Case"];
  path: { campaign_id: number; task_id: number };
  act: (request: Promise<{ data?: Schema["Case"] }>) => Promise<void>;
}

export const CASE = "/api/campaigns/{campaign_id}/cases/{task_id}";
