// A type is only proposed: it is chosen when a person asks for it.
const proposals = document.querySelectorAll("select[data-proposed]");
if (proposals.length) {
  const button = document.getElementById("use-proposed");
  button.hidden = false;
  button.addEventListener("click", () => proposals.forEach((select) => (select.value = select.dataset.proposed)));
}

// One format's count of lines to skip may hold the header, which another format needs.
const reading = document.getElementById("id_type").form;
reading.elements.type.addEventListener("change", () => {
  if (reading.elements.skip_lines) reading.elements.skip_lines.value = "";
});
