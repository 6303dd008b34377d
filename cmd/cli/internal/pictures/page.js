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

function verticalAxis(svg, at, label, { left, right, bottom }) {
  for (const tick of at.ticks) {
    add(svg, "line", { class: "grid", x1: left, x2: right, y1: at(tick), y2: at(tick) });
    add(svg, "text", { x: left - 6, y: at(tick) + 4, "text-anchor": "end" }, figure(tick));
  }
  add(svg, "text", { transform: `translate(14 ${bottom / 2}) rotate(-90)`, "text-anchor": "middle" }, label);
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
  verticalAxis(svg, at, up.Label, area);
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
  const marks = data.Points.map(({ Values, Verdict }) => {
    const mark = add(svg, "circle", { class: Verdict.Misses ? "point misses" : "point", cx: x(Values[0]), cy: y(Values[index]), r: 3 });
    const totals = data.Axes.map((a, i) => `${a.Name} ${figure(Values[i] / a.Size)}${a.Symbol}`).join(", ");
    add(mark, "title", {}, Verdict.Text ? `${totals}. ${Verdict.Text}` : totals);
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

// shortNames cuts long names to some letters, or to as few more as keep them apart. It cuts the middle out, since the
// names of machines differ at both ends.
function shortNames(names, letters) {
  for (; ; letters += 2) {
    const half = Math.floor(letters / 2);
    const short = names.map((name) => (name.length > letters ? `${name.slice(0, half)}…${name.slice(half + 1 - letters)}` : name));
    if (new Set(short).size === new Set(names).size) return short;
  }
}

function drawGantt(point) {
  const svg = byId("gantt"), width = svg.clientWidth;
  const names = shortNames((point.Rows ?? []).map((row) => row.Name), width < 600 ? 14 : 26);
  const rows = (point.Rows ?? []).map((row, i) => (
    { ...row, label: names[i] + (row.Cores > 1 && width >= 600 ? `, ${row.Cores} cores` : "") }
  ));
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
    const bar = add(svg, "rect", { class: critical ? "task critical" : "task", "data-task": task, fill: data.Palette[color], ...place });
    add(bar, "title", {}, `${data.IDs[task]}: ${moment(start)} to ${moment(finish)}`);
    const label = data.Labels?.[color].find((text) => textWidth(text, 10) < place.width);
    if (label) add(svg, "text", { class: "label", x: place.x + place.width / 2, y: place.y + place.height / 2 + 3.5 }, label);
  }
  if (point.Deadline) drawUpright(svg, x(point.Deadline), bottom, "deadline");
}

function addKey(line, name, style) {
  const entry = add(line, "span", { class: "key" });
  add(entry, "i", { style });
  entry.append(name);
}

function drawLegend(point) {
  const legend = byId("legend");
  legend.replaceChildren();
  const [signs, groups] = [add(legend, "div"), add(legend, "div")];
  if (point.Bars?.some((bar) => bar[6])) addKey(signs, "critical path", "outline: 1.5px solid #000");
  data.Looks.forEach(({ Name, Color, Mark, Top, Bottom }, kind) => {
    const inset = `inset(${100 * Top}% 0 ${100 * (1 - Bottom)}%)`;
    const style = `background: ${Color}; clip-path: ${Mark ? "polygon(50% 0, 85% 100%, 15% 100%)" : inset}`;
    if (Name && point.Spans?.some((span) => span[0] === kind)) addKey(signs, Name, style);
  });
  data.Groups?.forEach((name, i) => addKey(groups, name, `background: ${data.Palette[i]}`));
}

// drawFlow draws an online shop's figures over time.
function drawFlow(point) {
  const flow = byId("flow");
  flow.replaceChildren();
  for (const { Title, Y, Whole, Series } of point.Flow ?? []) {
    const caption = add(flow, "p", { class: "note" }, Title);
    const svg = add(flow, "svg", { role: "img", "aria-label": Title });
    const area = { left: 70, right: svg.clientWidth - 20, bottom: 120 };
    const x = horizontalAxis(svg, [0, point.End], point.Unit, area, false, point.Ticks);
    const values = (Series ?? []).flatMap((series) => series.Points.map(([, value]) => value));
    const range = [Math.min, Math.max].map((end) => values.reduce((a, b) => end(a, b), 0));
    const y = scale(range, area.bottom, 6, false);
    if (Whole) y.ticks = y.ticks.filter(Number.isInteger);
    verticalAxis(svg, y, Y, area);
    for (const { Name, Color, Marks, Dashed, Points } of Series ?? []) {
      const places = Points.map(([time, value]) => `${x(time * point.Unit.Size)} ${y(value)}`);
      const d = Marks ? places.map((place) => `M${place}h0`).join("") : `M${places.join("L")}`;
      add(svg, "path", { class: Marks ? "series marks" : Dashed ? "series dashed" : "series", stroke: Color, d });
      if (Name) addKey(caption, Name, `background: ${Color}`);
    }
  }
}

// addTable puts a table in a box that the keyboard can reach and scroll.
function addTable(parent, rows) {
  const table = add(add(parent, "div", { class: "scroll", tabindex: 0, role: "region", "aria-label": `Table: ${rows[0][0]}` }), "table");
  rows.forEach((cells, i) => {
    const row = add(table, "tr");
    for (const cell of cells) add(row, i ? "td" : "th", {}, cell);
  });
}

function writeAnswer(point) {
  const answer = byId("answer");
  answer.replaceChildren();
  for (const { Text, Rows } of point.Blocks) {
    if (Text) add(answer, "p", {}, Text);
    if (Rows) addTable(answer, Rows);
  }
  byId("verdict").textContent = point.Verdict.Text;
  byId("verdict").className = point.Verdict.Misses ? "misses" : "";
  byId("command").textContent = point.Command;
  byId("export").hidden = !point.Command;
}

// tasksOf returns a point's tasks as a file has them.
function tasksOf(point) {
  if (point.Saved.tasks) return point.Saved.tasks;
  const tasks = [];
  for (const [task, row, start, finish] of point.Bars ?? []) tasks[task] = { id: data.IDs[task], device: point.Rows[row].Name, start, finish };
  return tasks;
}

// listFound lists the tasks that the search box matches, and dims the others' bars.
function listFound(point) {
  const most = 50, query = byId("find").value.trim().toLowerCase(), found = byId("found");
  const tasks = query ? tasksOf(point) : [];
  const matches = tasks.map(({ id, device }) => `${id}\n${device}`.toLowerCase().includes(query));
  for (const bar of byId("gantt").querySelectorAll(".task")) bar.classList.toggle("dimmed", matches[bar.dataset.task] === false);
  found.replaceChildren();
  if (!query) return;
  const rows = tasks.filter((_, i) => matches[i]).map((t) => [t.id, t.device, moment(t.start), moment(t.finish)]);
  add(found, "p", { class: "note" }, `Found ${rows.length} of ${tasks.length}${rows.length > most ? `; the first ${most} are listed` : ""}.`);
  if (rows.length) addTable(found, [["task", "machine", "start", "finish"], ...rows.slice(0, most)]);
}

function offerFile(name, type, text) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(new Blob([text], { type })), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

// picked returns the index of the point that the address names, or else a saved copy, or else the command.
function picked() {
  const number = Number(/^#point=(\d+)$/.exec(location.hash)?.[1] ?? document.documentElement.dataset.point);
  return number >= 1 && number <= data.Points.length ? number - 1 : data.Shown;
}

byId("front").replaceChildren(); // a saved copy has the charts that were drawn then
byId("hollow").hidden = !data.Points.some((point) => point.Verdict.Misses);
byId("choice").hidden = data.Points.length === 1;
const charts = byId("choice").hidden ? [] : data.Axes.slice(1).map(() => add(byId("front"), "svg"));
let panels, drawnWidth, selected = picked();

function select(index) {
  selected = Math.min(Math.max(index, 0), data.Points.length - 1);
  for (const { marks, ring } of panels) {
    for (const name of ["cx", "cy"]) ring.setAttribute(name, marks[selected].getAttribute(name));
  }
  for (const show of [writeAnswer, drawLegend, drawGantt, drawFlow, listFound]) show(data.Points[selected]);
  document.documentElement.dataset.point = selected + 1;
}

// pick is select for the user's own choice, which the address keeps.
function pick(index) {
  select(index);
  location.replace(`#point=${selected + 1}`);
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
  pick(distances.indexOf(Math.min(...distances)));
}));
document.addEventListener("keydown", (event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!step || event.altKey || event.metaKey || event.target === byId("find")) return;
  event.preventDefault();
  // In a table that is too wide, the keys scroll it.
  const box = event.target.closest?.(".scroll");
  if (box?.scrollWidth > box?.clientWidth) box.scrollLeft += 60 * step;
  else pick(selected + step);
});
window.addEventListener("hashchange", () => picked() === selected || select(picked()));
byId("find").addEventListener("input", () => listFound(data.Points[selected]));
byId("download").addEventListener("click", () => {
  const point = data.Points[selected], front = [{ ...point.Saved, tasks: tasksOf(point) }];
  offerFile(`plan-${selected + 1}.json`, "application/json", JSON.stringify({ format_version: 1, front, rules: data.Rules ?? undefined }));
});
byId("copy").addEventListener("click", () => offerFile(`plan-${selected + 1}.html`, "text/html", `<!DOCTYPE html>\n${document.documentElement.outerHTML}`));
window.addEventListener("resize", draw);
draw();
