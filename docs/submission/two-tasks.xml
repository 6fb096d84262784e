<list>
  <task done="true">Buy milk</task>
  <task done="false">Call the plumber</task>
</list>
