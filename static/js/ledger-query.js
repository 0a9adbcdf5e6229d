// The Query page has the text twice: in the form that runs it, and in the one that saves it.
import { editSql } from "./sql-editor.js";

const box = document.getElementById("sql");
editSql(box, () => box.form.requestSubmit());
box.addEventListener("input", () => {
  for (const field of document.querySelectorAll("input[name=sql]")) field.value = box.value;
});
