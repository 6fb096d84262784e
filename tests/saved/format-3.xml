<?xml version='1.0' encoding='UTF-8'?>
<saved-game format="3" checksum="3f1149d6fb96fe7d9bc8e7ab986a4ab4ff6d7cc3da2f9c02a4ecffb924829e50">
<form name="&lt;form&gt;">PGh0bWwgeG1sbnM9Imh0dHA6Ly93d3cudzMub3JnLzE5OTkveGh0bWwiIHhtbG5zOmV2PSJodHRw
Oi8vd3d3LnczLm9yZy8yMDAxL3htbC1ldmVudHMiCiB4bWxuczpoPSJodHRwOi8vd3d3LnczLm9y
Zy8xOTk5L3hodG1sIiB4bWxuczp4cz0iaHR0cDovL3d3dy53My5vcmcvMjAwMS9YTUxTY2hlbWEi
CiB4bWxuczp4c2k9Imh0dHA6Ly93d3cudzMub3JnLzIwMDEvWE1MU2NoZW1hLWluc3RhbmNlIj48
aGVhZD4KPG1vZGVsIGlkPSJtIiB4bWxucz0iaHR0cDovL3d3dy53My5vcmcvMjAwMi94Zm9ybXMi
PjxpbnN0YW5jZSBpZD0iaSI+PGQgeG1sbnM9IiI+PGYvPjxmLz48L2Q+PC9pbnN0YW5jZT4KPGJp
bmQgcmVmPSJmIiB0eXBlPSJ4czpiYXNlNjRCaW5hcnkiLz48c3VibWlzc2lvbiBpZD0icyIgbWV0
aG9kPSJmb3JtLWRhdGEtcG9zdCIgcmVzb3VyY2U9Imh0dHA6Ly9kZXNrLmludmFsaWQvIiByZXBs
YWNlPSJub25lIi8+CjwvbW9kZWw+PC9oZWFkPjxib2R5Pjxncm91cCB4bWxucz0iaHR0cDovL3d3
dy53My5vcmcvMjAwMi94Zm9ybXMiPgo8cmVwZWF0IHJlZj0iZiI+PHVwbG9hZCByZWY9Ii4iIGxh
YmVsPSJGaWxlIi8+PC9yZXBlYXQ+CjwvZ3JvdXA+PC9ib2R5PjwvaHRtbD4=
</form>
<random seed="1" drawn="0" round="0"/>
<clock now="0"/>
<instance number="0"><d xmlns:ev="http://www.w3.org/2001/xml-events" xmlns:h="http://www.w3.org/1999/xhtml" xmlns:xs="http://www.w3.org/2001/XMLSchema" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"><f/><f>cmF3IAAgYnl0ZXM=</f></d></instance>
<initial number="0"><d xmlns:ev="http://www.w3.org/2001/xml-events" xmlns:h="http://www.w3.org/1999/xhtml" xmlns:xs="http://www.w3.org/2001/XMLSchema" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"><f/><f/></d></initial>
<focus element="9" items="0/0/1"/>
<upload node="0/0/1" sha256="9acd95bb02f8183689c32f3fea40d47cc8f97947b92da72ccae41251d74e989b" filename="r%C3%A9sum%C3%A9%201.txt" mediatype="text%2Fplain"/>
</saved-game>
