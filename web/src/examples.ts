import type { Choice, Job, Question } from "./view.js";

const AUTO: Choice = { jdk: "", flags: "" };

function jolTable(title: string, mark: string): string {
  return `${title}
demo.Counter object internals:
OFF  SZ   TYPE DESCRIPTION               VALUE
  0   8        (object header: mark)     ${mark}
  8   4        (object header: class)    0xf800c105
 12   4    int Counter.count             0
Instance size: 16 bytes
`;
}

const LIFE = [
  jolTable("While main holds the lock:", "0x00007fef3000a005"),
  jolTable("After hashCode():", "0x0000001f89ab8301"),
  jolTable("With two threads at it:", "0x00007fef14004f8a"),
].join("\n");

const ORDER = `class Order {
    long id;
    boolean paid;
    Integer quantity;
    String customer;
    short region;
}
`;

export const EXAMPLES: Record<Job, [title: string, question: Question][]> = {
  decode: [
    ["A lock's life", { job: "decode", text: LIFE, vms: [AUTO] }],
    ["Bytes from memory", { job: "decode", text: "05 08 00 19 da 7f 00 00", vms: [AUTO] }],
    ["A compact header", { job: "decode", text: "0x0104000b4523f809", vms: [{ jdk: "27", flags: "" }] }],
  ],
  layout: [
    ["A class", { job: "layout", text: ORDER, vms: [{ jdk: "25", flags: "" }] }],
    [
      "Value classes",
      {
        job: "layout",
        text: ORDER,
        vms: [
          { jdk: "25", flags: "" },
          { jdk: "28", flags: "--enable-preview" },
        ],
      },
    ],
    ["A JDK class", { job: "layout", text: "java.util.HashMap", vms: [{ jdk: "17", flags: "" }] }],
    ["A million entries", { job: "layout", text: "HashMap<Long,String(12)>(1M)", vms: [{ jdk: "25", flags: "" }] }],
  ],
};
