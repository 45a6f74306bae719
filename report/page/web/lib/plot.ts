// A plot lives as long as its element is in the page, and takes new colours when the theme changes.

import { go } from "./address";
import { el, fill } from "./elements";
import type { Address } from "./links";

export interface PlotConfig extends ChartConfig {
  /** Where a click on a point leads. */
  addressOf?: (point: ChartHit) => Address;
}

/** The colours of a plot's lines. */
export const TONES = ["accent", "second", "improved", "warning", "regressed", "muted"];

export function colour(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

export function font(weight = 400): string {
  return `${weight} 12px ${Chart.defaults.font.family}`;
}

const darkTheme = matchMedia("(prefers-color-scheme: dark)");

class Plot extends HTMLElement {
  private chart?: Chart;

  constructor(
    private description: string,
    private configure: () => PlotConfig,
  ) {
    super();
  }

  connectedCallback() {
    darkTheme.addEventListener("change", this.draw);
    this.draw();
  }

  disconnectedCallback() {
    darkTheme.removeEventListener("change", this.draw);
    this.chart?.destroy();
    this.chart = undefined;
  }

  private draw = () => {
    this.chart?.destroy();
    Object.assign(Chart.defaults, {
      animation: false,
      maintainAspectRatio: false,
      color: colour("muted"),
      borderColor: colour("rule"),
    });
    Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;

    const canvas = el("canvas", { role: "img", ariaLabel: this.description });
    fill(this, canvas);
    const { addressOf, ...config } = this.configure();
    const target = (hits: ChartHit[]) => hits.map((hit) => addressOf?.(hit)).find(Boolean);
    config.options.onHover = (_: unknown, hits: ChartHit[]) =>
      canvas.classList.toggle("pointing", Boolean(target(hits)));
    config.options.onClick = (_: unknown, hits: ChartHit[]) => {
      const address = target(hits);
      if (address) go(address);
    };
    this.chart = new Chart(canvas, config);
  };
}

customElements.define("profdb-plot", Plot);

export function plot(description: string, configure: () => PlotConfig): HTMLElement {
  return new Plot(description, configure);
}
