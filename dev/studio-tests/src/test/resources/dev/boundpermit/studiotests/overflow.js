// Lists what sticks out of the window, and what is wider than the box that clips it.
() => {
  const width = document.documentElement.clientWidth;
  const faults = document.documentElement.scrollWidth > width ? ["the page scrolls sideways"] : [];
  for (const element of document.body.querySelectorAll("*")) {
    if (element.closest(".unseen, .skip, thead, option, svg *")) continue;
    const box = element.getBoundingClientRect();
    const isClipped =
      !element.matches("input, select, textarea") &&
      getComputedStyle(element).overflowX !== "visible" &&
      element.scrollWidth > element.clientWidth + 1;
    if (isClipped || box.left < -1 || box.right > width + 1) {
      faults.push("overflows: " + element.outerHTML.slice(0, 200));
    }
  }
  return faults.slice(0, 3);
}
