// Arithmetic against device memory traffic, under the roofs of one GPU.

import type { Pipe } from "../documents";
import { countOf, dotted, number, quantity } from "../lib/format";
import { toLaunch } from "../lib/links";
import { shortener } from "../lib/names";
import { colour, font, plot } from "../lib/plot";
import {
  describePoint,
  operationRate,
  PIPE_NAMES,
  PIPES,
  type Placed,
  type RooflinePoint,
  rooflinePoints,
} from "./roofline_points";

interface Box {
  left: number;
  width: number;
  middle: number;
}

function overlap(a: Box, b: Box) {
  return a.left < b.left + b.width && b.left < a.left + a.width && Math.abs(a.middle - b.middle) < 11;
}

/** Names each point where there is room, and joins it to its roof and to where it was in the baseline. */
function pointLabels(
  points: RooflinePoint[],
  earlier: RooflinePoint[],
  short: (label: string) => string,
  toneOf: (point: RooflinePoint) => string,
): ChartPlugin {
  return {
    id: "pointLabels",
    afterDatasetsDraw({ ctx, chartArea, scales }) {
      const place = ({ x, y }: RooflinePoint) => [scales.x.getPixelForValue(x), scales.y.getPixelForValue(y)];
      const taken = [...points, ...earlier]
        .map(place)
        .map(([x, y]) => ({ left: x - 5, width: 10, middle: y }));
      const isFree = (box: Box) =>
        box.left > chartArea.left &&
        box.left + box.width < chartArea.right &&
        !taken.some((other) => overlap(box, other));
      ctx.save();
      ctx.font = font();
      ctx.textBaseline = "middle";
      for (const point of points) {
        const before = earlier.find((it) => it.kernel === point.kernel && it.pipe === point.pipe);
        ctx.fillStyle = ctx.strokeStyle = colour(toneOf(point));
        ctx.setLineDash([2, 3]);
        if (point.roof > 0)
          ctx.stroke(new Path2D(`M ${place(point).join(" ")} V ${scales.y.getPixelForValue(point.roof)}`));
        ctx.setLineDash([]);
        if (before) ctx.stroke(new Path2D(`M ${place(before).join(" ")} L ${place(point).join(" ")}`));

        const text = short(point.kernel.label);
        const { width } = ctx.measureText(text);
        const [x, y] = place(point);
        const box = [
          [x + 9, y],
          [x - 9 - width, y],
          [x + 9, y + 7],
          [x - 9 - width, y - 7],
        ]
          .map(([left, middle]) => ({ left, middle, width }))
          .find(isFree);
        if (!box) continue;
        taken.push(box);
        // A rim keeps the name legible where a roof passes behind it.
        ctx.save();
        Object.assign(ctx, { strokeStyle: colour("card"), lineWidth: 4, lineJoin: "round" });
        ctx.strokeText(text, box.left, box.middle);
        ctx.restore();
        ctx.fillText(text, box.left, box.middle);
      }
      ctx.restore();
    },
  };
}

function decades(values: number[]) {
  return {
    min: 10 ** Math.floor(Math.log10(Math.min(...values) / 1.3)),
    max: 10 ** Math.ceil(Math.log10(Math.max(...values) * 1.3)),
  };
}

function logAxis(title: string, range: { min: number; max: number }, label: (value: number) => string) {
  return {
    type: "logarithmic",
    ...range,
    title: { display: true, text: title },
    afterBuildTicks(axis: ChartScale) {
      axis.ticks = [];
      for (let value = range.min; value < range.max * 1.5; value *= 10) axis.ticks.push({ value });
    },
    ticks: { callback: label },
  };
}

/** A roof with its points. One whose peak is unknown has a `top` of 0. */
interface Roof {
  pipe: Pipe;
  top: number;
  tone: string;
  points: RooflinePoint[];
}

/** The tensor pipe has another peak for each type, so a pipe can have several roofs. Clocks vary less. */
function roofsOf(points: RooflinePoint[]): Roof[] {
  const spareTones = ["regressed", "third", "text"];
  return PIPE_NAMES.flatMap((pipe) => {
    const roofs: Roof[] = [];
    for (const point of points.filter((it) => it.pipe === pipe).sort((a, b) => b.peak - a.peak)) {
      if (point.peak < 0.7 * (roofs.at(-1)?.top ?? Infinity)) {
        const tone = roofs.length === 0 ? PIPES[pipe].colour : (spareTones.shift() ?? "muted");
        roofs.push({ pipe, top: point.peak, tone, points: [] });
      }
      roofs.at(-1)?.points.push(point);
    }
    return roofs;
  });
}

export function rooflinePlot(kernels: Placed[]) {
  const points = rooflinePoints(kernels);
  const earlier = rooflinePoints(kernels, true);
  const all = [...points, ...earlier];
  const bandwidth = Math.max(...kernels.map(({ roofline }) => roofline?.bandwidth ?? 0));
  const groups = roofsOf(all);
  const roofs = groups.filter(({ top }) => top > 0 && bandwidth > 0);
  const toneOf = (point: RooflinePoint) => groups.find((it) => it.points.includes(point))?.tone ?? "muted";
  const across = decades(all.map(({ x }) => x).concat(roofs.map(({ top }) => top / bandwidth)));
  const up = decades(all.map(({ y }) => y).concat(roofs.map(({ top }) => top)));
  const labels = kernels.map(({ label }) => label);
  const tipLabel = shortener(labels, 70);

  function datasetsOf(roof: Roof) {
    const { pipe, top, tone } = roof;
    const { shape, unit } = PIPES[pipe];
    const own = (some: RooflinePoint[]) => some.filter((it) => roof.points.includes(it));
    const look = { borderColor: colour(tone), pointStyle: shape, pointRadius: 5, pointHoverRadius: 7 };
    const corners = roofs.includes(roof) ? [across.min, top / bandwidth, across.max] : [];
    return [
      {
        ...look,
        label: `${pipe} roof: ${operationRate(top, unit)}`,
        data: corners.map((x) => ({ x, y: Math.min(top, x * bandwidth) })),
        showLine: true,
        borderWidth: 1.5,
        pointStyle: "line",
        pointRadius: 0,
        pointHitRadius: 0,
        pointHoverRadius: 0,
      },
      { ...look, label: pipe, data: own(points), backgroundColor: colour(tone) },
      {
        ...look,
        label: `${pipe} in ${kernels[0].earlier ?? "the baseline"}`,
        data: own(earlier),
        backgroundColor: colour("card"),
      },
    ].filter(({ data }) => data.length > 0);
  }

  const peak = bandwidth > 0 && `peak ${quantity(bandwidth, "byte/s")}`;
  const element = plot(`A roofline of ${countOf(kernels.length, "kernel")}`, () => {
    const datasets = groups.flatMap(datasetsOf);
    return {
      type: "scatter",
      data: { datasets },
      addressOf: ({ datasetIndex, index }) =>
        toLaunch((datasets[datasetIndex].data[index] as Partial<RooflinePoint>).action),
      options: {
        scales: {
          x: logAxis(dotted("Operations for each byte", peak), across, number),
          y: logAxis("Operations in a second", up, (value) => operationRate(value, "op")),
        },
        plugins: {
          legend: { labels: { usePointStyle: true, boxWidth: 8, boxHeight: 8, padding: 14 } },
          tooltip: {
            filter: ({ raw }: ChartItem<Partial<RooflinePoint>>) => raw.kernel != null,
            callbacks: {
              label: ({ raw }: ChartItem<RooflinePoint>) => [tipLabel(raw.kernel.label), describePoint(raw)],
            },
          },
        },
      },
      plugins: [pointLabels(points, earlier, shortener(labels, 32), toneOf)],
    };
  });
  element.classList.add("tall");
  return element;
}
