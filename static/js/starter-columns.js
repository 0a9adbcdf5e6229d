// The questions about a column's values are shown, and sent, only while that column is chosen.
for (const question of document.querySelectorAll("[data-question]")) {
  const choice = question.querySelector("select");
  const show = () => {
    for (const followUp of question.querySelectorAll("[data-column]")) {
      followUp.hidden = followUp.disabled = followUp.dataset.column !== choice.value;
    }
  };
  choice.addEventListener("change", show);
  // After Back, the browser puts the earlier choice in without an event.
  window.addEventListener("pageshow", show);
}
