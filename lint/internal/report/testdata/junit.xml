<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="schedlint" tests="5" failures="3" errors="1" skipped="1">
  <testsuite name="schedlint" tests="5" failures="3" errors="1" skipped="1">
    <testcase name="Elasticsearch logging/logs (cold) (in target chart)" classname="untolerated-taint" file="chart/values.yaml" line="2">
      <failure message="Elasticsearch logging/logs (cold) can never be scheduled: store has the taint dedicated=storage:NoSchedule (nodes.yaml:6), which the pod does not tolerate" type="error">chart/values.yaml:2:9&#xA;Elasticsearch logging/logs (cold) can never be scheduled&#xA;store has the taint dedicated=storage:NoSchedule (nodes.yaml:6), which the pod does not tolerate&#xA;the scheduler would say: 0/5 nodes are available: 1 node(s) had untolerated taint(s), 4 node(s) didn&#39;t match Pod&#39;s node affinity/selector.&#xA;help: if it belongs there, add at chart/templates/elasticsearch.yaml:15&#xA;     tolerations:&#xA;       - {key: dedicated, operator: Equal, value: storage, effect: NoSchedule}</failure>
    </testcase>
    <testcase name="DaemonSet default/agent (in target overlays/prod, cluster prod)" classname="daemonset-gap" file="기본 설정/agent.yaml" line="120">
      <failure message="DaemonSet default/agent misses 1 node (in target overlays/prod, cluster prod)" type="warning">기본 설정/agent.yaml:120:14&#xA;DaemonSet default/agent misses 1 node&#xA;store is tainted here (nodes.yaml:6)&#xA;in target overlays/prod, cluster prod&#xA;help: tolerate the taint</failure>
    </testcase>
    <testcase name="DaemonSet default/probe (in target overlays/prod, cluster prod)" classname="daemonset-gap" file="overlays/prod">
      <failure message="DaemonSet default/probe misses 1 node (in cluster prod)" type="warning">overlays/prod (set by --set)&#xA;DaemonSet default/probe misses 1 node&#xA;in cluster prod&#xA;help: tolerate the taint</failure>
    </testcase>
    <testcase name="manifests/web.yaml (in cluster prod)" classname="unchecked/parse-failure" file="manifests/web.yaml" line="7">
      <error message="not checked: mapping values are not allowed here (in cluster prod)">manifests/web.yaml:7&#xA;not checked: mapping values are not allowed here (in cluster prod)&#xA;help: repair the YAML</error>
    </testcase>
    <testcase name="apps/app-0.yaml" classname="unchecked/remote-chart" file="apps/app-0.yaml" line="9">
      <skipped message="not checked: the chart app-0 1.0.0 is not on disk">apps/app-0.yaml:9&#xA;not checked: the chart app-0 1.0.0 is not on disk&#xA;help: run `helm pull oci://example.com/app-0 --version 1.0.0`, and name its folder with --chart-dir</skipped>
    </testcase>
    <system-out>1 error, 2 warnings in 9 pod templates from 4 targets, against 5 nodes and 1 pool; 2 unchecked (1 fatal); 3 waived; 1 fixed&#xA;.schedlint.yaml:12: this ignore entry matches nothing</system-out>
  </testsuite>
</testsuites>
