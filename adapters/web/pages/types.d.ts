// What the pages read of the API. ../openapi.yaml describes it in full.

export interface Me {
  name: string;
  role: string;
  admin: boolean;
  verify: boolean;
  model: boolean;
  version: string;
}

export interface Source {
  name: string;
  kind: "sql" | "docs";
  description?: string;
  contents: string[];
  examples: string[];
  down?: boolean;
}

export interface Usage {
  model_calls: number;
  input_tokens: number;
  output_tokens: number;
  cost_usd?: number;
}

export interface Query {
  n: number;
  database: string;
  source: string;
  sql: string;
  counted: string;
  columns: string[];
  row_count: number;
  truncated: boolean;
  attachment?: string;
}

export interface Citation {
  n: number;
  source: string;
  document: string;
  page?: number;
  heading?: string;
  quote: string;
  url?: string;
}

export type Outcome = "answered" | "clarify" | "no_data" | "refused" | "needs_model" | "failed";

export interface Definition {
  kind: "term" | "metric" | "filter";
  database: string;
  name?: string;
  meaning: string;
  table?: string;
  sql?: string;
  condition?: string;
  author?: string;
}

export interface Answer {
  proposal?: Definition;
  definitions?: Definition[];
  id: string;
  outcome: Outcome;
  route: "sql" | "docs" | "both" | "none";
  question: string;
  text: string;
  why: string;
  options: string[];
  choices?: { topic: string; option: string }[];
  suggestions?: string[];
  warnings: string[];
  notice?: string;
  conversation: string;
  elapsed_ms: number;
  queries: Query[];
  citations: Citation[];
  usage: Usage;
}

export interface Point {
  value: number;
  text: string;
  /** Where a step of a waterfall starts. */
  from?: number;
}

export interface Figure {
  kind: "bars" | "lines" | "waterfall";
  title: string;
  subtitle?: string;
  labels: string[];
  series: { name?: string; points: (Point | null)[] }[];
  ticks?: Point[];
  /** The value that fills a bar, if not the largest. */
  full?: number;
}

export interface Display {
  columns: string[];
  cells: string[][];
  numeric: boolean[];
  chart?: Figure;
  more?: boolean;
}

export interface Shown {
  answer: Answer;
  display: Display[];
  contestant?: Contestant;
  approvable?: boolean;
  shareable?: boolean;
  asker?: string;
  at?: string;
  withdrawn?: boolean;
}

export interface Span {
  text: string;
  quoted?: boolean;
}

export interface Conversations {
  conversations: { conversation: string; title: string; at: string }[];
  more: boolean;
}

export interface TurnState {
  answer_id: string;
  asked: string;
  at: string;
  outcome: Outcome;
  corrects?: string;
  rating?: Rating;
  verified?: string;
  shared?: boolean;
}

export interface Turns {
  answers: TurnState[];
  more: boolean;
  files: string[];
}

export interface Step {
  name: string;
  status?: string;
  elapsed_ms: number;
  failed: boolean;
}

export type Rating = "up" | "down";

export interface Tally {
  answers: number;
  up: number;
  down: number;
}

export interface Group extends Tally {
  name: string;
}

export interface Summary extends Tally {
  by_route: Group[];
  by_source: Group[];
  by_week: Group[];
}

export interface Page<T> {
  items: T[];
  next?: string;
  ungrouped?: number;
}

export interface Reviewed {
  answer_id: string;
  question: string;
  asker: string;
  at: string;
  private: boolean;
  shown?: Shown;
  approved: boolean;
  ratings: { person: string; rating: Rating; comment?: string; at: string }[];
  corrections?: Reviewed[];
  more_corrections?: boolean;
}

export interface Asked {
  times: number;
  first: string;
  last: string;
}

export interface Unanswered extends Asked {
  answer_id: string;
  question: string;
  reply?: string;
  cause: "missing" | "denied" | "needs_model";
  roles: string[];
  database?: string;
}

export interface Gap extends Asked {
  id: string;
  term?: string;
  questions: Unanswered[];
  others: number;
}

export interface ApprovalState {
  approved: boolean;
  rated_down: number;
  replaces?: { id: string; approver?: string; sql?: string; definition?: Definition };
}

export interface Verified {
  id: string;
  question: string;
  database: string;
  sql: string;
  by: string;
  name?: string;
  at: string;
  uses: number;
  flags: number;
  suspended?: string;
  definition?: Definition;
}

export interface Schema {
  $ref?: string;
  type?: string | string[];
  enum?: string[];
  description?: string;
  items?: Schema;
  anyOf?: Schema[];
  properties?: Record<string, Schema>;
  required?: string[];
}

export interface Body {
  $ref?: string;
  description?: string;
  content?: Record<string, { schema?: Schema; example?: unknown }>;
}

export interface Operation {
  tags: string[];
  summary: string;
  description?: string;
  security?: unknown[];
  parameters?: { name: string; in: string; description?: string; schema: Schema }[];
  requestBody?: Body;
  responses: Record<string, Body>;
}

export interface Specification {
  info: { title: string; description: string };
  tags: { name: string }[];
  paths: Record<string, Record<string, Operation>>;
  components: { schemas: Record<string, Schema>; responses: Record<string, Body>; requestBodies: Record<string, Body> };
}

export interface Share {
  met: number;
  of: number;
  /** The 95% interval, in percent. */
  low?: number;
  high?: number;
}

export type Contestant = "routed" | "standard";

export interface Plan {
  model: string;
  cases: number;
  estimate: Usage;
  most: Usage;
  judge?: string;
  unpriced?: string[];
  no_cases?: string;
  no_judge?: string;
}

export interface CaseResult {
  case: string;
  question: string;
  contestant: Contestant;
  verdict: string;
  note?: string;
  text: string;
  sql: string[];
  tier: string;
  rows?: Display;
  expected?: string;
  gold_sql: string[];
  gold_rows?: Display;
  judge?: string;
  judge_usage?: Usage;
  elapsed_ms: number;
  usage: Usage;
}

export interface Measures {
  contestant: Contestant;
  accuracy: Share;
  confidently_wrong: Share;
  tiers: { name: string; accuracy: Share }[];
  total: { p50_ms: number; p95_ms: number };
  usage: Usage;
  judged?: { passed: Share; failed: number };
}

export interface Report {
  title: string;
  summaries: Measures[];
  duel?: { only_routed: number; only_rival: number; p: number };
}

export interface Calibration {
  agreement: Share;
  kappa?: number;
  passed_up: Share;
  failed_down: Share;
  skipped: number;
  disagreements: { id: string; question: string; up: number; down: number; judge: { passed: boolean; reason?: string } }[];
}

export interface Schedule {
  id: string;
  question: string;
  owner: string;
  channel?: string;
  when: string;
  time_zone: string;
  condition?: string;
  next_run: string | null;
  paused?: string;
  holding?: boolean;
  last_run?: string;
  last_answer?: string;
}
