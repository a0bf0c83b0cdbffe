  <testsuite name="{{ suite.name }}" tests="{{ suite.checks | length }}" failures="{{ suite.failures }}" errors="0" skipped="{{ suite.skipped }}" time="{{ suite.seconds }}">
{%- for check in suite.checks %}
    <testcase classname="{{ suite.folder }}" name="{{ check.name }}">
{%- if check.status == "failed" %}<failure message="{{ check.command }} {{ check.problem }}">{{ check.output }}</failure>
{%- elif check.status == "not_run" %}<skipped message="{{ check.skip or "an earlier check failed" }}"/>
{%- endif %}</testcase>
{%- endfor %}
  </testsuite>
