<!DOCTYPE doc [<!ENTITY e "some <b>x</b>">
  <!ELEMENT doc (#PCDATA | b | item)*>
  <!ELEMENT item (title, (a | b)+, list?)>
  <!ATTLIST item id ID #IMPLIED kind (short | long) "short">
  <!NOTATION png SYSTEM "image/png">
]>
<doc>Here is &e; and <item id="i1"><title>more</title><b>&#169;</b></item></doc>
