// What the library is asked, and what it answers. `src/page` has the same types.

export type Job = "decode" | "layout";

export interface Choice {
  jdk: string;
  flags: string;
}

export interface Question {
  job: Job;
  text: string;
  vms: Choice[];
  chosen?: number;
  edited?: { word: string; vm: string };
  file?: string;
}

export interface Controls {
  releases: number[];
  switches: { label: string; is_on: boolean; flags: string | null }[];
}

export interface Answer {
  blocks: Block[];
  vms: Controls[];
  command: string | null;
  marked: [first: number, count: number] | null;
}

export type Tone = "title" | "plain" | "quiet" | "note" | "error";

export interface Table {
  kind: "table";
  heads: { text: string; is_number: boolean }[];
  rows: { cells: string[]; category: string | null; depth: number; opens: string | null }[];
}

export interface Bit {
  number: number;
  is_set: boolean;
  letter: string;
  field: string;
  flipped: string;
}

export interface Word {
  kind: "word";
  vm: string;
  bytes: { hex: string; bits: Bit[] }[];
  fields: { letter: string; name: string; bits: string; value: string }[];
}

export interface Timeline {
  kind: "timeline";
  steps: { index: number; is_chosen: boolean; place: string; mark: string; state: string; explanation: string }[];
}

export interface ByteMap {
  kind: "byte_map";
  rows: { offset: number; cells: { column: number; bytes: number; label: string; category: string }[] }[];
}

export type Block =
  | { kind: "text"; tone: Tone; text: string }
  | { kind: "columns"; columns: Block[][] }
  | Table
  | Word
  | Timeline
  | ByteMap;
