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

/** Names each point where there is room, and joins it to where it was in the baseline. */
function pointLabels(
  points: RooflinePoint[],
  earlier: RooflinePoint[],
  short: (label: string) => string,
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
        ctx.fillStyle = ctx.strokeStyle = colour(PIPES[point.pipe].colour);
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

/** The tensor pipe has another peak for each type, so a pipe can have several roofs. Clocks vary less. */
function roofsOf(points: RooflinePoint[], pipe: Pipe) {
  const peaks = points.filter((point) => point.pipe === pipe).map((point) => point.peak);
  const roofs: { pipe: Pipe; top: number }[] = [];
  for (const top of peaks.filter((peak) => peak > 0).sort((a, b) => b - a)) {
    if (top < 0.7 * (roofs.at(-1)?.top ?? Infinity)) roofs.push({ pipe, top });
  }
  return roofs;
}

export function rooflinePlot(kernels: Placed[]) {
  const points = rooflinePoints(kernels);
  const earlier = rooflinePoints(kernels, true);
  const all = [...points, ...earlier];
  const bandwidth = Math.max(...kernels.map(({ roofline }) => roofline?.bandwidth ?? 0));
  const roofs = bandwidth > 0 ? PIPE_NAMES.flatMap((pipe) => roofsOf(all, pipe)) : [];
  const across = decades(all.map(({ x }) => x).concat(roofs.map(({ top }) => top / bandwidth)));
  const up = decades(all.map(({ y }) => y).concat(roofs.map(({ top }) => top)));
  const labels = kernels.map(({ label }) => label);
  const tipLabel = shortener(labels, 70);

  function datasetsOf(pipe: Pipe) {
    const style = PIPES[pipe];
    const own = <T extends { pipe: Pipe }>(some: T[]) => some.filter((it) => it.pipe === pipe);
    const look = {
      borderColor: colour(style.colour),
      pointStyle: style.shape,
      pointRadius: 5,
      pointHoverRadius: 7,
    };
    return [
      ...own(roofs).map(({ top }) => ({
        ...look,
        label: `${pipe} roof: ${operationRate(top, style.unit)}`,
        data: [across.min, top / bandwidth, across.max].map((x) => ({ x, y: Math.min(top, x * bandwidth) })),
        showLine: true,
        borderWidth: 1.5,
        pointStyle: "line",
        pointRadius: 0,
        pointHitRadius: 0,
        pointHoverRadius: 0,
      })),
      { ...look, label: pipe, data: own(points), backgroundColor: colour(style.colour) },
      { ...look, label: `${pipe} in the baseline`, data: own(earlier), backgroundColor: colour("card") },
    ].filter(({ data }) => data.length > 0);
  }

  const peak = bandwidth > 0 && `peak ${quantity(bandwidth, "byte/s")}`;
  const element = plot(`A roofline of ${countOf(kernels.length, "kernel")}`, () => {
    const datasets = PIPE_NAMES.flatMap(datasetsOf);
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
      plugins: [pointLabels(points, earlier, shortener(labels, 32))],
    };
  });
  element.classList.add("tall");
  return element;
}
