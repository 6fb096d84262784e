<?xml version='1.0' encoding='UTF-8'?>
<saved-game format="2" checksum="05d7a650346df38dbf2b322f8a5ab84227ab58904b20d38060b40a1943059620">
<form name="&lt;form&gt;">PGh0bWwgeG1sbnM9Imh0dHA6Ly93d3cudzMub3JnLzE5OTkveGh0bWwiIHhtbG5zOmV2PSJodHRw
Oi8vd3d3LnczLm9yZy8yMDAxL3htbC1ldmVudHMiCiB4bWxuczpoPSJodHRwOi8vd3d3LnczLm9y
Zy8xOTk5L3hodG1sIiB4bWxuczp4cz0iaHR0cDovL3d3dy53My5vcmcvMjAwMS9YTUxTY2hlbWEi
CiB4bWxuczp4c2k9Imh0dHA6Ly93d3cudzMub3JnLzIwMDEvWE1MU2NoZW1hLWluc3RhbmNlIj48
aGVhZD4KPG1vZGVsIGlkPSJtIiB4bWxucz0iaHR0cDovL3d3dy53My5vcmcvMjAwMi94Zm9ybXMi
PjxpbnN0YW5jZSBpZD0iaSI+PGQgeG1sbnM9IiI+PG4gaz0iMyI+MTwvbj48biBrPSI0Ij4yPC9u
PjwvZD48L2luc3RhbmNlPgo8YWN0aW9uIGV2OmV2ZW50PSJsYXRlIj48c2V0dmFsdWUgcmVmPSJl
dmVudCgnbm9kZXMnKVsxXSI+d3JpdHRlbjwvc2V0dmFsdWU+CjxtZXNzYWdlIHZhbHVlPSJzdHJp
bmctam9pbigoZXZlbnQoJ3ZhbHVlcycpLCBjb3VudChldmVudCgnbm9uZScpKSwgbltldmVudCgn
dmFsdWVzJylbMV1dLAogIGV2ZW50KCdub2RlcycpICEgbmFtZSgpLCBldmVudCgnbm9kZXMnKVtw
b3NpdGlvbigpICE9IDVdLCBldmVudCgnbm9kZXMnKVsyXS8uLiBpcyBldmVudCgnbm9kZXMnKVsz
XSksICcsJykiLz48L2FjdGlvbj4KPC9tb2RlbD48L2hlYWQ+PGJvZHk+PGdyb3VwIHhtbG5zPSJo
dHRwOi8vd3d3LnczLm9yZy8yMDAyL3hmb3JtcyI+CjxkaWFsb2cgaWQ9ImFzayIgbGFiZWw9IkFz
ayI+PG91dHB1dCB2YWx1ZT0iJ3N1cmU/JyIvPjwvZGlhbG9nPgo8cmVwZWF0IHJlZj0iKCdhJywg
J2EnLCBlbGVtZW50KCdlJywgJ3gnKSwgblsxXSwgblsxXSkiPjxzd2l0Y2g+CiAgPGNhc2U+PHRy
aWdnZXIgbGFiZWw9InNodXQiPjx0b2dnbGUgZXY6ZXZlbnQ9IkRPTUFjdGl2YXRlIiBjYXNlPSJv
cGVuIi8+PC90cmlnZ2VyPjwvY2FzZT4KICA8Y2FzZSBpZD0ib3BlbiI+PHRyaWdnZXIgbGFiZWw9
Im9wZW4iLz48L2Nhc2U+Cjwvc3dpdGNoPjwvcmVwZWF0Pgo8dHJpZ2dlciBsYWJlbD0iR28iPjxh
Y3Rpb24gZXY6ZXZlbnQ9IkRPTUFjdGl2YXRlIj4KICA8ZGlzcGF0Y2ggbmFtZT0ibGF0ZSIgdGFy
Z2V0aWQ9Im0iIGRlbGF5PSI1Ij4KICAgIDxwcm9wZXJ0eSBuYW1lPSJ2YWx1ZXMiIHZhbHVlPSIo
MiwgJzInLCB0cnVlKCksIDEgZGl2IDAsIDAgZGl2IDAsICcnKSIvPgogICAgPHByb3BlcnR5IG5h
bWU9Im5vbmUiIHZhbHVlPSIoKSIvPgogICAgPHByb3BlcnR5IG5hbWU9Im5vZGVzIiB2YWx1ZT0i
KG5bMV0sIG5bMl0vQGssIG5bMl0sIG5bMV0vQGssIG5bMV0vbmFtZXNwYWNlOjp4cywgZWxlbWVu
dCgnZScsIGF0dHJpYnV0ZSgnaycsIDUpKS9AaykiLz4KICA8L2Rpc3BhdGNoPgogIDxkZWxldGUg
cmVmPSJuWzJdIHwgblsxXS9AayIvPjxzaG93IGRpYWxvZz0iYXNrIi8+CjwvYWN0aW9uPjwvdHJp
Z2dlcj4KPC9ncm91cD48L2JvZHk+PC9odG1sPg==
</form>
<random seed="1" drawn="0" round="0"/>
<clock now="0"/>
<instance number="0"><d xmlns:ev="http://www.w3.org/2001/xml-events" xmlns:h="http://www.w3.org/1999/xhtml" xmlns:xs="http://www.w3.org/2001/XMLSchema" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"><n>1</n></d></instance>
<initial number="0"><d xmlns:ev="http://www.w3.org/2001/xml-events" xmlns:h="http://www.w3.org/1999/xhtml" xmlns:xs="http://www.w3.org/2001/XMLSchema" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"><n k="3">1</n><n k="4">2</n></d></initial>
<dialog element="9" items="" value="1"/>
<index element="11" items="" value="5"/>
<case element="12" items="0/=11%202%20string%20a" value="16"/>
<case element="12" items="0/=11%201%20element%20e%20x" value="16"/>
<case element="12" items="0/0/0/=11%202%20" value="16"/>
<focus element="18" items=""/>
<delayed element="2" items="" name="late" due="5" bubbles="1" cancelable="1"><property name="values"><value>2.0</value><value>"2"</value><value>true</value><value>Infinity</value><value>NaN</value><value>""</value></property><property name="none"/><property name="nodes"><node>0/0/0</node><node>1/@0</node><node>1</node><node>2</node><node>0/0/0/:3</node><node>3/0/@0</node></property></delayed>
<fragment kind="element" name="n"><n xmlns:ev="http://www.w3.org/2001/xml-events" xmlns:h="http://www.w3.org/1999/xhtml" xmlns:xs="http://www.w3.org/2001/XMLSchema" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" k="4">2</n></fragment>
<fragment kind="attribute" name="k">3</fragment>
<fragment kind="root" name=""><e k="5"/></fragment>
</saved-game>
