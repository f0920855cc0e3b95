// Lists the method and the target of each link, and of each form that has a button.
() => {
  const target = (url) => new URL(url).pathname + new URL(url).search;
  const forms = [...document.forms].filter((form) => form.querySelector("button"));
  return [
    ...[...document.links].map((link) => "GET " + target(link.href)),
    ...forms.map((form) => form.method.toUpperCase() + " " + form.getAttribute("action").split("#")[0]),
  ];
}
