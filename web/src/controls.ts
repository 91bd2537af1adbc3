// The controls for one VM.

import { element, redraw } from "./dom.js";
import type { Choice, Controls } from "./view.js";

export class VmControls {
  readonly root: HTMLElement;
  private readonly jdk = element("select", {});
  private readonly switches = element("span", { class: "switches" });
  private readonly flags = element("input", { type: "text", spellcheck: "false", autocapitalize: "off" });

  constructor(
    title: string,
    private readonly change: (part: Partial<Choice>) => void,
  ) {
    this.flags.placeholder = "-Xmx40g -XX:ObjectAlignmentInBytes=16";
    this.jdk.addEventListener("change", () => change({ jdk: this.jdk.value }));
    this.flags.addEventListener("input", () => change({ flags: this.flags.value }));
    this.root = element(
      "fieldset",
      {},
      element("legend", {}, title),
      element("label", {}, "JDK", this.jdk),
      this.switches,
      element("label", { class: "flags" }, "Flags", this.flags),
    );
  }

  show(choice: Choice, controls: Controls): void {
    if (this.jdk.length === 0) {
      const releases = controls.releases.map((release) => new Option(String(release), String(release)));
      this.jdk.append(new Option("auto", ""), ...releases);
    }
    this.jdk.value = choice.jdk;
    if (this.flags.value !== choice.flags) {
      this.flags.value = choice.flags;
    }
    const boxes = controls.switches.map(({ label, is_on, flags }) => {
      const box = element("input", { type: "checkbox", "data-key": label });
      box.checked = is_on;
      box.disabled = flags === null;
      box.addEventListener("change", () => this.change({ flags: flags ?? choice.flags }));
      return element("label", {}, box, label);
    });
    redraw(this.switches, boxes);
  }
}
