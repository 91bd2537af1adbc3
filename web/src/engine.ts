// Keeps one worker busy with the latest question, and replaces a worker that fails.

import type { Answer } from "./view.js";
import type { Request } from "./worker.js";

export class Engine {
  private worker: Worker | undefined;
  private isBusy = false;
  private waiting: Request | undefined;

  constructor(private readonly show: (answer: Answer) => void) {}

  ask(request: Request): void {
    if (this.isBusy) {
      this.waiting = request;
      return;
    }
    this.isBusy = true;
    this.worker ??= this.start();
    this.worker.postMessage(request);
  }

  private start(): Worker {
    const worker = new Worker("worker.js", { type: "module" });
    worker.addEventListener("message", (event: MessageEvent<Answer>) => this.finish(event.data));
    worker.addEventListener("error", (event) => {
      event.preventDefault();
      worker.terminate();
      this.worker = undefined;
      const text = `oopscope failed on this input (${event.message ?? "it did not load"}). Change it to try again.`;
      this.finish({ blocks: [{ kind: "text", tone: "error", text }], vms: [], command: null, marked: null });
    });
    return worker;
  }

  private finish(answer: Answer): void {
    const next = this.waiting;
    this.isBusy = false;
    this.waiting = undefined;
    if (next) {
      this.ask(next);
    } else {
      this.show(answer);
    }
  }
}
