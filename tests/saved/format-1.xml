<?xml version='1.0' encoding='UTF-8'?>
<saved-game format="1" checksum="23a97342d97bac7af70f448c143114e9f2726e037f1c56a9788247651adcf2eb">
<form name="&lt;form&gt;">PGh0bWwgeG1sbnM9Imh0dHA6Ly93d3cudzMub3JnLzE5OTkveGh0bWwiIHhtbG5zOmV2PSJodHRw
Oi8vd3d3LnczLm9yZy8yMDAxL3htbC1ldmVudHMiCiB4bWxuczpoPSJodHRwOi8vd3d3LnczLm9y
Zy8xOTk5L3hodG1sIiB4bWxuczp4cz0iaHR0cDovL3d3dy53My5vcmcvMjAwMS9YTUxTY2hlbWEi
CiB4bWxuczp4c2k9Imh0dHA6Ly93d3cudzMub3JnLzIwMDEvWE1MU2NoZW1hLWluc3RhbmNlIj48
aGVhZD4KPG1vZGVsIGlkPSJtIiB4bWxucz0iaHR0cDovL3d3dy53My5vcmcvMjAwMi94Zm9ybXMi
PjxpbnN0YW5jZSBpZD0iaSI+PGQgeG1sbnM9IiI+PG4gb249IiIgbGl0PSIiPjwhLS1jLS0+MTwv
bj48biBvbj0iIiBsaXQ9IiI+Mjwvbj48cGljaz5BPC9waWNrPjxsdWNrLz48c3RlcHM+MDwvc3Rl
cHM+PGF0Lz48L2Q+PC9pbnN0YW5jZT4KPGJpbmQgcmVmPSJsdWNrIiBjYWxjdWxhdGU9ImNvbmNh
dCguLi9uWzFdLCAnOicsIHJhbmRvbSgpKSIvPgo8YmluZCByZWY9InN0ZXBzIiBjYWxjdWxhdGU9
Ii4gKyAxICsgMCAqIHN1bSguLi9uKSIvPjxiaW5kIHJlZj0iYXQiIGNhbGN1bGF0ZT0iaW5kZXgo
J3InKSIvPgo8YmluZCByZWY9Im4vQGxpdCIgdHlwZT0iYm9vbGVhbiIgY2FsY3VsYXRlPSIuLi9A
b24gPSAxIG9yICguLi9wcmVjZWRpbmctc2libGluZzo6blsxXSB8IC4uL2ZvbGxvd2luZy1zaWJs
aW5nOjpuWzFdKVtAbGl0XSIvPgo8L21vZGVsPjwvaGVhZD48Ym9keT48Z3JvdXAgeG1sbnM9Imh0
dHA6Ly93d3cudzMub3JnLzIwMDIveGZvcm1zIj4KPHJlcGVhdCBpZD0iciIgcmVmPSJuIj48c3dp
dGNoIGlkPSJzIj48Y2FzZSBpZD0iYSI+PHRyaWdnZXIgbGFiZWw9ImEiPjxhY3Rpb24gZXY6ZXZl
bnQ9IkRPTUFjdGl2YXRlIj48dG9nZ2xlIGNhc2U9ImIiLz48L2FjdGlvbj48L3RyaWdnZXI+PC9j
YXNlPgogIDxjYXNlIGlkPSJiIj48dHJpZ2dlciBsYWJlbD0iYiI+PGFjdGlvbiBldjpldmVudD0i
RE9NQWN0aXZhdGUiPjx0b2dnbGUgY2FzZT0iYSIvPjxkaXNwYXRjaCBuYW1lPSJsYXRlIiB0YXJn
ZXRpZD0icyIgZGVsYXk9IjI1MCIvPjwvYWN0aW9uPjwvdHJpZ2dlcj48L2Nhc2U+CiAgPG1lc3Nh
Z2UgZXY6ZXZlbnQ9ImxhdGUiPmxhdGUgPG91dHB1dCByZWY9Ii4iLz48L21lc3NhZ2U+PC9zd2l0
Y2g+CiAgPHRyaWdnZXIgbGFiZWw9InJvbGwiPjxhY3Rpb24gZXY6ZXZlbnQ9IkRPTUFjdGl2YXRl
Ij48c2V0dmFsdWUgcmVmPSIuIiB2YWx1ZT0icm91bmQocmFuZG9tKCkgKiA5OSkiLz48c2V0dmFs
dWUgcmVmPSJAb24iIHZhbHVlPSIxIC0gKC4gPSAxKSIvPjwvYWN0aW9uPjwvdHJpZ2dlcj48L3Jl
cGVhdD4KPHNlbGVjdDEgcmVmPSJwaWNrIiBpbmNyZW1lbnRhbD0iZmFsc2UiIGxhYmVsPSJQaWNr
Ij48aXRlbT48bGFiZWw+QXNoPC9sYWJlbD48dmFsdWU+QTwvdmFsdWU+PC9pdGVtPjxpdGVtPjxs
YWJlbD5Cb3g8L2xhYmVsPjx2YWx1ZT5CPC92YWx1ZT48L2l0ZW0+PGl0ZW0+PGxhYmVsPkVsbTwv
bGFiZWw+PHZhbHVlPkU8L3ZhbHVlPjwvaXRlbT48L3NlbGVjdDE+Cjx0cmlnZ2VyIGxhYmVsPSJh
ZGQiPjxhY3Rpb24gZXY6ZXZlbnQ9IkRPTUFjdGl2YXRlIj48aW5zZXJ0IHJlZj0ibiIvPjwvYWN0
aW9uPjwvdHJpZ2dlcj48dHJpZ2dlciBsYWJlbD0iZHJvcCI+PGFjdGlvbiBldjpldmVudD0iRE9N
QWN0aXZhdGUiPjxkZWxldGUgcmVmPSJuW3Bvc2l0aW9uKCkgPiAxXSIgYXQ9IjEiLz48L2FjdGlv
bj48L3RyaWdnZXI+PHRyaWdnZXIgbGFiZWw9InJlc2V0Ij48YWN0aW9uIGV2OmV2ZW50PSJET01B
Y3RpdmF0ZSI+PHJlc2V0Lz48L2FjdGlvbj48L3RyaWdnZXI+CjwvZ3JvdXA+PC9ib2R5PjwvaHRt
bD4=
</form>
<random seed="16" drawn="5" round="17"/>
<clock now="1400"/>
<instance number="0"><d xmlns:ev="http://www.w3.org/2001/xml-events" xmlns:h="http://www.w3.org/1999/xhtml" xmlns:xs="http://www.w3.org/2001/XMLSchema" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"><n on="" lit="false"><!--c-->1</n><n on="0" lit="false">61</n><n on="0" lit="false">59</n><pick>A</pick><luck>1:0.9336142236830278</luck><steps>9</steps><at>1</at></d></instance>
<initial number="0"><d xmlns:ev="http://www.w3.org/2001/xml-events" xmlns:h="http://www.w3.org/1999/xhtml" xmlns:xs="http://www.w3.org/2001/XMLSchema" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"><n on="" lit="false"><!--c-->1</n><n on="" lit="false">2</n><pick>A</pick><luck>1:0.8107019517489159</luck><steps>1</steps><at>1</at></d></initial>
<index element="10" items="" value="1"/>
<pending element="27" items="" value="2"/>
<case element="11" items="0/0/0" value="12"/>
<case element="11" items="0/0/1" value="16"/>
<case element="11" items="0/0/2" value="16"/>
<focus element="27" items=""/>
<delayed element="11" items="0/0/0" name="late" due="1550" bubbles="1" cancelable="1"/>
<message>late 59</message>
</saved-game>
