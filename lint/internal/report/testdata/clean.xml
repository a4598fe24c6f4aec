<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="schedlint" tests="1" failures="0" errors="0" skipped="0">
  <testsuite name="schedlint" tests="1" failures="0" errors="0" skipped="0">
    <testcase name="no findings" classname="schedlint"></testcase>
    <system-out>0 errors, 0 warnings in 2 pod templates from 1 target, against 5 nodes; 0 unchecked</system-out>
  </testsuite>
</testsuites>
