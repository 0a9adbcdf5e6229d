format: 1
id: review-dates
name: Review dates
description: Makes records with no input file, one for each quarter of the run's year.
script: |
  let quarter = 0;

  function nextQuarter() {
    if (++quarter > 4) return false;
    dataset.name = `Q${quarter}`;
    dataset.due = new Date(new Date().getFullYear(), quarter * 3, 0);
    return true;
  }
start: quarters
end: quarters
components:
  - id: quarters
    type: script_source
    on_read: nextQuarter
    attributes: [{name: name}, {name: due, type: Date}]
