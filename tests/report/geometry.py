"""What the browser really drew."""

_FIND_FAULTS = """() => {
  const faults = [];
  const box = (element) => element.getBoundingClientRect();
  const spills = (a, b) => a.left < b.left - 1 || a.right > b.right + 1;
  const meet = (a, b) =>
    a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 1 && b.top < a.bottom - 1;
  for (const lattice of document.querySelectorAll(".lattice")) {
    const words = [...lattice.querySelectorAll(".word")], boxes = words.map(box);
    words.forEach((word, i) => {
      const label = box(word.querySelector("bdi"));
      if (!word.checkVisibility()) return;
      if (label.height < 16 || spills(label, boxes[i])) faults.push(`unreadable: ${word.outerHTML}`);
      if (boxes.slice(i + 1).some((b) => meet(boxes[i], b))) faults.push(`overlaps: ${word.outerHTML}`);
    });
  }
  for (const table of document.querySelectorAll(".card > table")) {
    if (spills(box(table), box(table.parentNode))) faults.push(`too wide: ${table.innerText.slice(0, 40)}`);
  }
  for (const svg of document.querySelectorAll("svg")) {
    const frame = box(svg);
    for (const shape of svg.querySelectorAll("rect, circle, text:not(:empty)")) {
      const own = box(shape), before = shape.previousElementSibling;
      if (!own.width && !own.height) continue; // it is hidden at this width
      if (spills(own, frame) || own.top < frame.top - 1 || own.bottom > frame.bottom + 1) {
        faults.push(`cut off: ${shape.outerHTML}`);
      }
      const isLabel = shape.matches(":is(.word, .senses) > rect + text, rect + .character:not([fill])");
      if (isLabel && spills(own, box(before))) faults.push(`too wide: ${shape.outerHTML}`);
    }
    const solids = [...svg.querySelectorAll("g > rect, .chart > text")];
    const boxes = solids.map(box);
    boxes.forEach((a, i) => {
      if (boxes.slice(i + 1).some((b) => meet(a, b))) faults.push(`overlaps: ${solids[i].outerHTML}`);
    });
  }
  if (document.body?.scrollWidth > innerWidth) faults.push("the page scrolls sideways");
  return faults;
}"""


def drawing_faults(page):
    return page.evaluate(_FIND_FAULTS)


def faults_at_both_widths(page):
    faults = []
    for width in (360, 1200):
        page.set_viewport_size({"width": width, "height": 800})
        faults += drawing_faults(page)
    return faults
