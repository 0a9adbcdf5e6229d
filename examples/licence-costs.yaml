format: 1
id: licence-costs
name: Licence costs
description: Drops the free licences of a fixed-width report, and adds a record with the total.
script: |
  let total = 0;
  let totalSent = false;

  function addUp() {
    total += dataset.cost.get();
    return dataset.cost.get() > 0;
  }

  function sendTotal() {
    if (totalSent) return false;
    dataset.product = "Total";
    dataset.cost = total;
    totalSent = true;
    return true;
  }
start: licences
end: costs
components:
  - id: licences
    type: fixed_width_source
    path: licences.txt
    skip_lines: 1
    columns:
      - {name: login, start: 1, width: 10}
      - {name: product, start: 11, width: 12}
      - {name: cost, start: 23, width: 8}
    attributes: [{name: cost, type: Number}]
    decimal_mark: ","
  - {id: costs, type: script, on_write: addUp, on_flush: sendTotal}
transitions:
  - {from: licences, to: costs}
