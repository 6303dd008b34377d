<adag version="3.6" name="diamond">
  <job id="load" name="load">
    <argument>-o <file name="left"/></argument>
    <profile namespace="pegasus" key="runtime"> 10.5 </profile>
    <uses name="left" link="output" size="1500000"/>
    <uses name="both" link="output"><metadata key="size">500000</metadata></uses>
  </job>
  <job id="café" name="brew">
    <uses name="left" link="input"/>
    <uses name="both" link="input"/>
    <uses name="cup" link="output" size="1500000000"/>
    <profile namespace="pegasus" key="runtime">1200</profile>
  </job>
  <dax id="010" file="inner.dax">
    <profile namespace="pegasus" key="runtime">30</profile>
    <uses name="both" link="inout"/>
  </dax>
  <job id="join up" name="join" runtime="4.25"><uses name="cup" link="input"/></job>
  <child ref="café"><parent ref="load"/></child>
  <child ref="010"><parent ref="load"/></child>
  <child ref="join up"><parent ref="café"/><parent ref="010"/></child>
</adag>
