// A type is only proposed: it is chosen when a person asks for it.
const proposals = document.querySelectorAll("select[data-proposed]");
if (proposals.length) {
  const button = document.getElementById("use-proposed");
  button.hidden = false;
  button.addEventListener("click", () => proposals.forEach((select) => (select.value = select.dataset.proposed)));
}
