<?xml version="1.0" encoding="UTF-8"?>
<!-- A reading list -->
<list xmlns="urn:books">
  <title xml:lang='en'>Salt &amp; pepper &#x2014; a history</title>
  <item id="1" name="first"><a href="one.html">One</a> and <b>two</b></item>
  <item><![CDATA[if (a[b[0]] < 1) return;]]></item>
  <?page break?>
  <separator width="2"/>
</list>
