// Draws the pageData of page.go. Users' text reaches the page only as text nodes.
"use strict";
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const svgSpace = byId("gantt").namespaceURI;
const figure = (value) => String(Number(value.toPrecision(6)));

// add appends an element, which is SVG if it is an svg or its parent is SVG.
function add(parent, tag, attributes = {}, text = "") {
  const element = document.createElementNS(tag === "svg" ? svgSpace : parent.namespaceURI, tag);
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
    const rough = (high - low) / Math.min(7, Math.max(Math.abs(to - from) / 55, 3));
    const step = [1, 2, 5, 10].map((digit) => digit * 10 ** Math.floor(Math.log10(rough))).find((s) => s >= rough);
    at.ticks = Array.from({ length: 9 }, (_, i) => (Math.ceil(low / step) + i) * step);
  }
  at.ticks = at.ticks.filter((tick) => warp(tick) >= low && warp(tick) <= high);
  return at;
}

// horizontalAxis starts a chart afresh, and returns the pixel of a value. Ticks, if given, replace the numbers.
function horizontalAxis(svg, values, unit, { left, right, bottom }, margins, ticks) {
  const at = scale(values.map((value) => value / unit.Size), left, right, margins);
  svg.replaceChildren();
  svg.setAttribute("viewBox", `0 0 ${right + 20} ${bottom + 40}`);
  let taken = -Infinity;
  for (const { Value, Label } of ticks ?? at.ticks.map((tick) => ({ Value: tick, Label: figure(tick) }))) {
    const x = at(Value), half = textWidth(Label, 12) / 2;
    add(svg, "line", { class: "grid", x1: x, x2: x, y1: 0, y2: bottom });
    if (x - half < taken || x + half > right + 20) continue;
    add(svg, "text", { x, y: bottom + 15, "text-anchor": "middle" }, Label);
    taken = x + half + 6;
  }
  add(svg, "text", { x: (left + right) / 2, y: bottom + 33, "text-anchor": "middle" }, unit.Label);
  return (value) => at(value / unit.Size);
}

const textWidth = (text, size) => 0.6 * size * text.length;

function drawUpright(svg, x, bottom, name) {
  add(svg, "line", { class: "limit", x1: x, x2: x, y1: 0, y2: bottom });
  const before = x > 80 + textWidth(name, 12);
  add(svg, "text", { class: "limit-name", x: x + (before ? -4 : 4), y: 11, "text-anchor": before ? "end" : "start" }, name);
}

// drawPanel draws the first objective against the one with an index, and returns each point's mark and the ring.
function drawPanel(svg, index) {
  const [across, up] = [data.Axes[0], data.Axes[index]], bound = index === 1 && data.Bound;
  const area = { left: 70, right: svg.clientWidth - 20, bottom: 240 }, { left, right, bottom } = area;
  const values = (i, corner) =>
    data.Points.map((p) => p.Values[i]).concat(data.Axes[i].Limit ?? [], bound ? Math.max(corner, data.Axes[i].Low) : []);
  const x = horizontalAxis(svg, values(0, bound && bound.at(0).time), across, area, true);
  const at = scale(values(index, bound && bound.at(-1).cost).map((value) => value / up.Size), bottom, 6, true);
  const y = (value) => at(value / up.Size);
  for (const tick of at.ticks) {
    add(svg, "line", { class: "grid", x1: left, x2: right, y1: at(tick), y2: at(tick) });
    add(svg, "text", { x: left - 6, y: at(tick) + 4, "text-anchor": "end" }, figure(tick));
  }
  add(svg, "text", { transform: `translate(14 ${bottom / 2}) rotate(-90)`, "text-anchor": "middle" }, up.Label);
  if (bound) {
    add(add(svg, "clipPath", { id: "panel" }), "rect", { x: left, width: right - left, height: bottom });
    const points = bound.map((p) => `${x(p.time)},${y(p.cost)}`).join(" ");
    add(svg, "polyline", { class: "bound", "clip-path": "url(#panel)", points });
  }
  if (across.Limit !== null) drawUpright(svg, x(across.Limit), bottom, across.LimitName);
  if (up.Limit !== null) {
    add(svg, "line", { class: "limit", x1: left, x2: right, y1: y(up.Limit), y2: y(up.Limit) });
    add(svg, "text", { class: "limit-name", x: right, y: y(up.Limit) + 14, "text-anchor": "end" }, up.LimitName);
  }
  const marks = data.Points.map(({ Values }) => {
    const mark = add(svg, "circle", { class: "point", cx: x(Values[0]), cy: y(Values[index]), r: 3 });
    add(mark, "title", {}, data.Axes.map((a, i) => `${a.Name} ${figure(Values[i] / a.Size)}${a.Symbol}`).join(", "));
    return mark;
  });
  return { svg, marks, ring: add(svg, "circle", { class: "ring", r: 8, "pointer-events": "none" }) };
}

function moment(seconds) {
  if (data.Origin === null) return figure(seconds);
  const date = new Date(data.Origin + 1000 * Math.round(seconds));
  return isNaN(date) ? figure(seconds) : date.toISOString().slice(0, 19).replace("T", " ").replace(/:00$/, "");
}

function drawRowNames(svg, rows, left, down) {
  let taken = -Infinity;
  for (const row of rows) {
    const y = down((row.Top + row.Bottom) / 2) + 4;
    if (y < taken) continue;
    add(svg, "text", { x: left - 6, y, "text-anchor": "end" }, row.label);
    taken = y + 12;
  }
}

function drawSpans(svg, point, box) {
  for (const [kind, row, start, finish, color] of point.Spans ?? []) {
    const look = data.Looks[kind], place = box(row, start, finish, look.Top, look.Bottom);
    const fill = look.ByPalette ? data.Palette[color] : look.Color, half = Math.max(place.height / 2, 2);
    const shape = look.Mark
      ? add(svg, "path", { class: "due", fill, d: `M${place.x} ${place.y} l${half} ${2 * half} h${-2 * half} z` })
      : add(svg, "rect", { class: "span", fill, ...place });
    const when = look.Mark ? moment(start) : `${moment(start)} to ${moment(finish)}`;
    add(shape, "title", {}, `${point.Rows[row].Name}: ${look.Name} ${when}`);
  }
}

function drawGantt(point) {
  const svg = byId("gantt"), width = svg.clientWidth, letters = width < 600 ? 12 : 18;
  const rows = (point.Rows ?? []).map((row) => {
    const name = row.Name.length > letters ? `…${row.Name.slice(1 - letters)}` : row.Name;
    return { ...row, label: name + (row.Cores > 1 && width >= 600 ? `, ${row.Cores} cores` : "") };
  });
  const down = (level) => 16 + 22 * level, bottom = down(rows.at(-1)?.Bottom ?? 0);
  const area = { left: 10 + Math.max(0, ...rows.map((row) => textWidth(row.label, 12))), right: width - 20, bottom };
  const x = horizontalAxis(svg, [0, point.End], point.Unit, area, false, point.Ticks);
  const box = (row, start, finish, top, bottom) => {
    const { Top, Bottom } = rows[row], gap = 4 * Math.min(Bottom - Top, 1), height = down(Bottom) - down(Top) - gap;
    const length = Math.max(Math.min(x(finish), area.right) - x(start), 0.4);
    return { x: x(start), width: length, y: down(Top) + gap / 2 + top * height, height: (bottom - top) * height };
  };
  drawRowNames(svg, rows, area.left, down);
  drawSpans(svg, point, box);
  // Critical tasks are drawn last, so that nothing covers their outlines.
  for (const [task, row, start, finish, top, bottom, critical] of [...(point.Bars ?? [])].sort((a, b) => a[6] - b[6])) {
    const color = data.Colors[task], place = box(row, start, finish, top, bottom);
    const bar = add(svg, "rect", { class: critical ? "task critical" : "task", fill: data.Palette[color], ...place });
    add(bar, "title", {}, `${data.IDs[task]}: ${moment(start)} to ${moment(finish)}`);
    const label = data.Labels?.[color].find((text) => textWidth(text, 10) < place.width);
    if (label) add(svg, "text", { class: "label", x: place.x + place.width / 2, y: place.y + place.height / 2 + 3.5 }, label);
  }
  if (point.Deadline) drawUpright(svg, x(point.Deadline), bottom, "deadline");
}

function drawLegend(point) {
  const legend = byId("legend");
  legend.replaceChildren();
  const [signs, groups] = [add(legend, "div"), add(legend, "div")];
  const key = (line, name, style) => {
    const entry = add(line, "span");
    add(entry, "i", { style });
    entry.append(name);
  };
  if (point.Bars?.some((bar) => bar[6])) key(signs, "critical path", "outline: 1.5px solid #000");
  data.Looks.forEach(({ Name, Color, Mark, Top, Bottom }, kind) => {
    const inset = `inset(${100 * Top}% 0 ${100 * (1 - Bottom)}%)`;
    const style = `background: ${Color}; clip-path: ${Mark ? "polygon(50% 0, 85% 100%, 15% 100%)" : inset}`;
    if (Name && point.Spans?.some((span) => span[0] === kind)) key(signs, Name, style);
  });
  data.Groups?.forEach((name, i) => key(groups, name, `background: ${data.Palette[i]}`));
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

byId("choice").hidden = data.Points.length === 1;
const charts = byId("choice").hidden ? [] : data.Axes.slice(1).map(() => add(byId("front"), "svg"));
let panels, drawnWidth, selected = data.Shown;

function select(index) {
  selected = Math.min(Math.max(index, 0), data.Points.length - 1);
  for (const { marks, ring } of panels) {
    for (const name of ["cx", "cy"]) ring.setAttribute(name, marks[selected].getAttribute(name));
  }
  for (const show of [writeAnswer, drawLegend, drawGantt]) show(data.Points[selected]);
}

// The charts are drawn to the page's width, so that their letters keep their size on a narrow screen.
function draw() {
  if (drawnWidth === document.body.clientWidth) return;
  drawnWidth = document.body.clientWidth;
  panels = charts.map((svg, i) => drawPanel(svg, i + 1));
  select(selected);
}

// Points overlap and are small, so a click anywhere in a panel takes the nearest.
charts.forEach((svg, i) => svg.addEventListener("click", (event) => {
  const distances = panels[i].marks.map((mark) => {
    const { x, y, width, height } = mark.getBoundingClientRect();
    return Math.hypot(x + width / 2 - event.clientX, y + height / 2 - event.clientY);
  });
  select(distances.indexOf(Math.min(...distances)));
}));
document.addEventListener("keydown", (event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (step && !event.altKey && !event.metaKey) select(selected + step);
});
window.addEventListener("resize", draw);
draw();
