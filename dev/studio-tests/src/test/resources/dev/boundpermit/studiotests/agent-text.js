// Lists each place where an agent's text has become markup, or can reorder the text around it.
() => {
  const faults = [...document.querySelectorAll("[data-injected]")].map((made) => "markup: " + made.outerHTML);
  const marks = /[\u061c\u200b-\u200f\u202a-\u202e\u2066-\u2069]/;
  const texts = document.createTreeWalker(document.documentElement, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const { data, parentElement } = texts.currentNode;
    const place = parentElement.outerHTML.slice(0, 200);
    if (marks.test(data)) faults.push("a direction mark: " + place);
    if (/\p{Script=Hebrew}/u.test(data) && !parentElement.closest("bdi, option, textarea, title")) {
      faults.push("right-to-left text that is not isolated: " + place);
    }
  }
  for (const input of document.querySelectorAll("input:not([type=hidden])")) {
    if (marks.test(input.value)) faults.push("a direction mark: " + input.outerHTML.slice(0, 200));
  }
  return faults;
}
