<?xml version="1.0" encoding="UTF-8"?>
<contracts>
  <contract employee="1001"><kind>Permanent</kind><from>01/03/2019</from></contract>
  <contract employee="1002"><kind>Trainee</kind><from>13/09/2021</from><until>12/09/2022</until></contract>
  <contract employee="1002"><kind>Permanent</kind><from>13/09/2022</from></contract>
  <contract employee="1003"><kind>Permanent</kind><from>06/01/2020</from></contract>
  <contract employee="1004"><kind>Fixed term</kind><from>02/05/2022</from><until>30/04/2023</until></contract>
</contracts>
