// Draws the pageData of page.go. Users' text reaches the page only as text nodes.
"use strict";
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const width = 960, right = width - 20;
const figure = (value) => String(Number(value.toPrecision(6)));

// add appends an element, which is SVG if its parent is.
function add(parent, tag, attributes = {}, text = "") {
  const element = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

// scale maps values to pixels, and has ticks. With margins, it is logarithmic if the values are far apart.
function scale(values, from, to, margins) {
  let low = Math.min(...values), high = Math.max(...values);
  const logarithmic = margins && low > 0 && high > 5 * low;
  const warp = logarithmic ? Math.log10 : (value) => value;
  const margin = 0.04 * (warp(high) - warp(low) || high || 1);
  [low, high] = [warp(low) - (margins ? margin : 0), warp(high) + margin];
  const at = (value) => from + ((warp(value) - low) / (high - low)) * (to - from);
  at.ticks = [];
  if (logarithmic) {
    for (let power = Math.floor(low); power < high; power++) {
      at.ticks.push(...(high - low > 4 ? [1] : [1, 2, 5]).map((digit) => digit * 10 ** power));
    }
  } else {
    const rough = (high - low) / 7;
    const step = [1, 2, 5, 10].map((digit) => digit * 10 ** Math.floor(Math.log10(rough))).find((s) => s >= rough);
    at.ticks = Array.from({ length: 9 }, (_, i) => (Math.ceil(low / step) + i) * step);
  }
  at.ticks = at.ticks.filter((tick) => warp(tick) >= low && warp(tick) <= high);
  return at;
}

// timeAxis starts a chart afresh, and returns the pixel of a number of seconds.
function timeAxis(svg, seconds, unit, left, bottom, margins) {
  const at = scale(seconds.map((s) => s / unit.Seconds), left, right, margins);
  svg.replaceChildren();
  svg.setAttribute("viewBox", `0 0 ${width} ${bottom + 40}`);
  for (const tick of at.ticks) {
    add(svg, "line", { class: "grid", x1: at(tick), x2: at(tick), y1: 0, y2: bottom });
    add(svg, "text", { x: at(tick), y: bottom + 15, "text-anchor": "middle" }, figure(tick));
  }
  add(svg, "text", { x: (left + right) / 2, y: bottom + 33, "text-anchor": "middle" }, unit.Label);
  return (s) => at(s / unit.Seconds);
}

function drawDeadline(svg, x, bottom) {
  add(svg, "line", { class: "limit", x1: x, x2: x, y1: 0, y2: bottom });
  add(svg, "text", { class: "limit-name", x: x - 4, y: 11, "text-anchor": "end" }, "deadline");
}

// drawFront returns each point's mark.
function drawFront() {
  const svg = byId("front"), left = 80, bottom = 240, { Deadline, Budget, Bound } = data.Guides;
  const values = (key, limit, corner) =>
    data.Points.map((p) => p[key]).concat(limit || [], corner ? Math.max(corner[key], data.Low[key]) : []);
  const x = timeAxis(svg, values("time", Deadline, Bound?.at(0)), data.Time, left, bottom, true);
  const y = scale(values("cost", Budget, Bound?.at(-1)), bottom, 6, true);
  for (const tick of y.ticks) {
    add(svg, "line", { class: "grid", x1: left, x2: right, y1: y(tick), y2: y(tick) });
    add(svg, "text", { x: left - 6, y: y(tick) + 4, "text-anchor": "end" }, figure(tick));
  }
  add(svg, "text", { transform: `translate(14 ${bottom / 2}) rotate(-90)`, "text-anchor": "middle" }, data.CostLabel);
  if (Bound) {
    add(add(svg, "clipPath", { id: "panel" }), "rect", { x: left, width: right - left, height: bottom });
    const points = Bound.map((p) => `${x(p.time)},${y(p.cost)}`).join(" ");
    add(svg, "polyline", { class: "bound", "clip-path": "url(#panel)", points });
  }
  if (Deadline) drawDeadline(svg, x(Deadline), bottom);
  if (Budget) {
    add(svg, "line", { class: "limit", x1: left, x2: right, y1: y(Budget), y2: y(Budget) });
    add(svg, "text", { class: "limit-name", x: right, y: y(Budget) + 14, "text-anchor": "end" }, "budget");
  }
  return data.Points.map((p) => {
    const mark = add(svg, "circle", { class: "point", cx: x(p.time), cy: y(p.cost), r: 3 });
    add(mark, "title", {}, `time ${figure(p.time)}, cost ${figure(p.cost)}`);
    return mark;
  });
}

function drawGantt(point) {
  const svg = byId("gantt"), left = 170, gap = 4;
  const tops = [0, ...point.Rows.map((row) => row.Bottom)].map((down) => 16 + 22 * down);
  const deadline = data.Deadline <= 1.5 * point.time ? data.Deadline : 0;
  const x = timeAxis(svg, [0, point.End, deadline], point.Unit, left, tops.at(-1), false);
  const box = (row, start, finish, top, bottom) => {
    const height = tops[row + 1] - tops[row] - gap, length = Math.max(Math.min(x(finish), right) - x(start), 0.4);
    return { x: x(start), width: length, y: tops[row] + top * height, height: (bottom - top) * height };
  };
  point.Rows.forEach((row, i) => {
    const name = row.Name.slice(-18) + (row.Cores > 1 ? `, ${row.Cores} cores` : "");
    add(svg, "text", { x: left - 6, y: (tops[i] + tops[i + 1]) / 2 + 2, "text-anchor": "end" }, name);
    if (row.End) add(svg, "rect", { class: "lease", ...box(i, row.Start, row.End, 0, 1) });
  });
  // Critical tasks are drawn last, so that nothing covers their outlines.
  for (const [task, row, start, finish, top, bottom, critical] of [...point.Bars].sort((a, b) => a[6] - b[6])) {
    const look = { class: critical ? "task critical" : "task", fill: data.Palette[data.Colors[task]] };
    const bar = add(svg, "rect", { ...look, ...box(row, start, finish, top, bottom) });
    add(bar, "title", {}, `${data.IDs[task]}: ${figure(start)} to ${figure(finish)}`);
  }
  if (deadline) drawDeadline(svg, x(deadline), tops.at(-1));
}

function drawLegend(point) {
  const legend = byId("legend");
  const key = (name, style) => {
    const entry = add(legend, "span");
    add(entry, "i", { style });
    entry.append(name);
  };
  legend.replaceChildren();
  if (point.Bars.some((bar) => bar[6])) key("critical path", "outline: 1.5px solid #000");
  if (point.Rows.some((row) => row.End)) key("rented and unused", "background: #ededed");
  data.Groups?.forEach((name, i) => key(name, `background: ${data.Palette[i]}`));
}

function writeAnswer(point) {
  const answer = byId("answer");
  answer.replaceChildren();
  for (const { Text, Rows } of point.Blocks) {
    if (Text) add(answer, "p", {}, Text);
    const table = Rows && add(add(answer, "div", { class: "scroll" }), "table");
    Rows?.forEach((cells, i) => {
      const row = add(table, "tr");
      for (const cell of cells) add(row, i ? "td" : "th", {}, cell);
    });
  }
}

const marks = drawFront();
const ring = add(byId("front"), "circle", { class: "ring", r: 8, "pointer-events": "none" });
let selected;

function select(index) {
  selected = Math.min(Math.max(index, 0), marks.length - 1);
  for (const name of ["cx", "cy"]) ring.setAttribute(name, marks[selected].getAttribute(name));
  for (const show of [drawGantt, drawLegend, writeAnswer]) show(data.Points[selected]);
}

// Points overlap and are small, so a click anywhere takes the nearest.
byId("front").addEventListener("click", (event) => {
  const distances = marks.map((mark) => {
    const { x, y, width, height } = mark.getBoundingClientRect();
    return Math.hypot(x + width / 2 - event.clientX, y + height / 2 - event.clientY);
  });
  select(distances.indexOf(Math.min(...distances)));
});
document.addEventListener("keydown", (event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (step && !event.altKey && !event.metaKey) select(selected + step);
});
byId("choice").hidden = marks.length === 1;
select(data.Shown);
