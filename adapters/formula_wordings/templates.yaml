# Model-written templates, which cover the arithmetic evenly. `formula_rows.py` expands them.
#
# `{a|b}` is a choice and `<name>` is one of the `parts`. P to W are line items, Y is the latest
# period and X an earlier one, Z is a segment, "firm" is the company, and K, M and N are numbers.

parts:
  when: ["in Y", "for Y", "in Y", "for Y", "during Y", "at the end of Y", "as of Y", "over Y", "at Y", "", ""]
  who: [firm, firm, the company, they, it, the business, management]
  whose: ["firm's", "firm's", the, the, their, its, "the company's", "", "", ""]
  of: ["", "", "", "", for firm, of firm, at firm]
  span:
    - "{from X to Y|between X and Y|from X to Y|in Y {versus|vs|compared with|compared to|against|relative to|over} X}"
    - "{year over year|year on year|yoy} in Y"
    - "{in Y|in Y from X|X to Y|Y vs X|going from X to Y|since X|X-Y|over X through Y|in Y on X}"
  both: [X and Y, X and Y, X through Y, X to Y, "X, X and Y", X-Y, Y and X]
  ask:
    - "{what was|what is|what's|what were|what are|how much was}"
    - "{what was|what is|how big was|how large were|how high was}"
    - "{calculate|compute|work out|find|determine|give me|tell me|show me|report|state|provide|return}"
    - "{i need|i want|i'd like to know|looking for|can you {get|find|give me|tell me|pull}|could you {check|look up|confirm|calculate}}"
    - "{please {give|compute|extract|quote|derive}|pull|grab|fetch|look up|remind me of|do you have|need|get me|help me find}"
    - ""
  lead:
    - "as {a|an} <role>{,| reviewing the filing,| covering firm,| on a deadline,}"
    - "{you are|you're|act as|pretend you're|imagine you are|i'm|i am} {a|an} <role> {and|so|-|;}"
    - "{for|to finish|before i send|i'm building|i am updating|working on} {my|our|a|the} <paper>{,|:|, so| -}"
    - "{quick question|quick one|sanity check|hey|hi there|ok|sorry to bother you|just curious|one more thing|task|query|urgent}{,|:| -}"
    - "{according to|based on|using only|going by|looking at|per|from} {the filing|this report|the attached document|the numbers|the accounts|the 10-k},"
    - "my {boss|professor|client|editor|manager|partner|team} {asked|wants to know|keeps asking|needs this}{,|:| -}"
  role: [credit analyst, equity analyst, auditor, cfo, student, loan officer, portfolio manager, journalist, investor,
    banker, controller, research associate, tutor, board member, data entry bot, shareholder, accountant]
  paper: [model, memo, homework, slide deck, spreadsheet, article, valuation, comps table, thesis, dashboard, dcf, pitch,
    credit review, covenant test, case study, newsletter]
  tail:
    - "{please|thanks|if you can|as reported|roughly|exactly|according to the filing|for my <paper>|in this report}"
    - "{just the number|no commentary|nothing else|keep it short|as shown in the statements|all in|overall|company-wide}"
  plain: ["", "", "", "", "", "", "{reported|total|consolidated|headline|overall|gaap|annual|actual|final|official|full-year|closing}"]
  noun: ["", "", "", "", "", "", "{figure|amount|number|line|balance|value|result|level|total}"]
  gave: [report, post, record, book, have, generate, earn, spend, pay, bring in, show, carry, make, hold, end up with, take in, rack up, incur, lay out, put out]
  came: [come to, come in at, amount to, stand at, total, reach, land at, add up to, look like, work out to, end up at]
  moved: [change, change, increase, grow, rise, move, fall, decline, decrease, go up, drop, shift, swing, improve, expand, shrink, climb]
  move: [change, change, increase, difference, movement, rise, decline, delta, variance, swing, decrease]
  percent: [percent, percentage, "%", pct]
  share: [percentage, percent, "%", share, proportion, fraction, portion]
  plus: [plus, +, and, added to, together with, combined with]
  minus: [minus, less, "-", net of, after, after subtracting, after deducting, excluding]
  over: [divided by, over, /, divided by]
  means: [defined as, calculated as, computed as, measured as, meaning, i.e., that is, taken as, which is, which i define as, "="]
  made_up: [cushion, house metric, spare money, burn cover, efficiency score, quality ratio, intensity, owner yield, headroom,
    reinvestment rate, my measure, safety factor, conversion, load, surplus, core spread, payback index]

# A weight, the formula, and its wordings. E is an expression, which the script spells out.
questions:
  - weight: 9
    formula: P
    wordings:
      - "<ask> <whose> <plain> P <noun> <of> <when>"
      - "{firm|} {Y P|P Y|P, Y|P for Y}"
      - "{how much|how many|what} P did <who> <gave> <when>"
      - "{what|how much} did <who> <gave> {in|as|for|on|by way of} P <when>"
      - "{what|where} did <whose> P <came> <when>"
      - "<when>, <who> {reported|posted|had|booked} P of {how much|what}"
      - "{i can't find|i've lost|we're missing|i'm curious about} <whose> P <when>. {what was it|can you get it|how much was it}"
      - "<ask> <whose> P <when>{,|.} {not|rather than|i don't mean|and not|ignore} Q"
      - "<ask> <whose> P <when>{,|.} {using|use|based on|from|work it out from|you will need} Q and R"
      - "{how profitable|how liquid|how efficient|how leveraged} was <who> <when>, {measured by|in terms of|going by} P"
      - "<ask> <whose> P {growth aside|in total|on its own|as a whole|altogether|in <percent>|as a <percent>|as a ratio} <when>"
  - weight: 6
    formula: change(P)
    wordings:
      - "{by how much|how much|by how many dollars|by what amount|by how many points} did <whose> P <moved> <span>"
      - "<ask> the {|absolute|dollar|net} <move> in <whose> P <span>"
      - "how much {more|less|higher|lower|bigger} {was <whose> P|P did <who> <gave>} in Y than {in|} X"
      - "{firm|} P {<move>|dollar <move>} <span>"
      - "{by how many {shares|cents|units|dollars}|by how much money|how much money} {did|has} <whose> P <moved> <span>"
      - "<ask> <whose> Y P {minus|less|-} {X P|the X figure|P for X}"
      - "{subtract|take away|deduct} {X P|P for X} from {Y P|that of Y|the Y figure}"
      - "did <whose> P {improve|go up or down|rise or fall|increase} <span>{|, and by how much}"
      - "compare <whose> P {in Y with X|for X and Y}{.|:|,} {what is the|give the|how big is the} {difference|gap|change}"
  - weight: 7
    formula: growth(P)
    wordings:
      - "{by what <percent>|how fast|how quickly|at what rate|by how many percent} did <whose> P <moved> <span>"
      - "<ask> the {<percent> <move>|growth|growth rate|rate of change|relative change} {in|of} <whose> P <span>"
      - "<ask> <whose> {|yoy|year-over-year|annual} P {growth|growth rate|<percent> change} {<span>|<when>}"
      - "how much did <whose> P <moved> <span>{,|} {in <percent> terms|as a <percent>|in <percent>}"
      - "what <percent> {higher|lower|more|above or below} was <whose> P in Y than {in|} X"
      - "compare <whose> P {in Y with X|for X and Y}{.|:|,} {what is the|give the} <percent> <move>"
      - "<ask> {(Y P - X P) / X P|Y P / X P - 1|the change in P <span> divided by X P|the change in P as a <percent> of X P}"
      - "<ask> P growth{,| } <means> {(Y P - X P) / X P|Y P over X P, minus 1}"
  - weight: 2
    formula: cagr(P)
    wordings:
      - "<ask> <whose> {|2 year|3-year|two-year|five year} P {cagr|compound annual growth rate} {from X to Y|over <both>|to Y}"
      - "<ask> the {cagr|compound growth rate|annualized growth|compounded yearly growth} {of|in} <whose> P between X and Y"
      - "at what {compound|annualised|compounded} {|annual} rate did <whose> P grow from X to Y"
  - weight: 3
    formula: average(P)
    wordings:
      - "<ask> <whose> {average|mean|2-year average|3 year average|avg} P {over|for|across} <both>"
      - "<ask> the {average|mean|simple average|midpoint} of <whose> P {in|for|at} <both>"
      - "{average|take the mean of} <whose> P {over|across|for} <both>"
      - "on average, how much P did <who> <gave> {per period|a year|} {over|across} <both>"
      - "{(X P + Y P) / 2|add P for X and Y and {divide by 2|halve it}}"
  - weight: 2
    formula: total(P)
    wordings:
      - "<ask> <whose> {combined|cumulative|aggregate|summed} P {over|for|across} <both>"
      - "{add up|sum|add together|<ask> the sum of} <whose> P {for|in|over} <both>"
      - "how much P did <who> <gave> {in|over|across} <both> {combined|together|in total|altogether}"
      - "<ask> {X P plus Y P|P in Y + P in X}"
  - weight: 1.5
    formula: each(P)
    wordings:
      - "<ask> <whose> P {in|for} {<both>|each of <both>|both X and Y}"
      - "{list|show|tabulate} <whose> P {for|over} <both>{| separately|, year by year}"
  - weight: 1.5
    formula: "P, Q"
    wordings:
      - "{what were|what are|list|show me|give me both} <whose> P and Q <when>{|| separately| respectively}"
  - weight: 10
    formula: P / Q
    wordings:
      - "<ask> <whose> P as a <share> of {|its|total} Q <when>"
      - "what <share> of <whose> Q {was|went to|was spent on|is made up of|came from|was paid out as|is tied up in|was eaten by|ended up as} P <when>"
      - "{what <share>|how much} of Q did <who> {spend on|put into|keep as|hold as|return through|convert into} P <when>"
      - "{what <share>|how much} of <whose> Q {did|does} P {represent|make up|account for|consume|take up|absorb} <when>"
      - "<whose> P {was|made up|equalled|came to} what <share> of Q <when>"
      - "<ask> <whose> {ratio of P to Q|P to Q ratio|P-to-Q|P/Q|P <over> Q|P relative to Q|P per dollar of Q} <when>"
      - "{divide <whose> P by Q|express <whose> P as a {<share>|multiple} of Q|scale P by Q|take P and divide it by Q} <when>"
      - "how many times {did|does|could} <whose> P cover {|its} Q <when>"
      - "how many times {larger|bigger|greater} {was|is} <whose> P than Q <when>"
      - "{for every|for each|out of every|per} {dollar|100 dollars} of Q, how {much|many cents} {P did <who> <gave>|went to P|was P} <when>"
      - "{relative to|against|compared with|as a <share> of} Q, how {big|large|heavy} was <whose> P <when>{|, in <percent>}"
  - weight: 6
    formula: P - Q
    wordings:
      - "<ask> <whose> P <minus> Q <when>"
      - "{subtract|deduct|take away|remove|strip out} <whose> Q from P <when>{|. what is left| and give the result}"
      - "{take|start with|starting from} <whose> P <when> {and|, then} {subtract|deduct|take out|knock off|back out} Q"
      - "{by how much|how far|by what amount} did <whose> P {exceed|outstrip|top|surpass} Q <when>"
      - "<ask> the {difference|gap|spread} between <whose> P and Q <when>"
      - "how much {more|higher|larger|bigger} {was|were} <whose> P than Q <when>"
      - "how much more did <who> {spend on|pay in|have in} P than {on|in|} Q <when>"
      - "{how much|what} {P|of <whose> P} {was left|remained|is left over} after {|paying for|covering} Q <when>"
      - "{after|once you remove|net of|without} Q, what {was|remains of} <whose> P <when>"
  - weight: 5
    formula: P + Q
    wordings:
      - "<ask> <whose> P {plus|+|combined with|together with} Q <when>"
      - "<ask> the {sum|total|combined total|combined amount} of <whose> P and Q <when>"
      - "{add|add up|sum|combine|total up} <whose> P {and|to|with} Q <when>"
      - "how much did <who> {spend on|pay for|return through|have in|return to shareholders via} P and Q {combined|together|in total|altogether} <when>"
      - "<ask> <whose> {combined P and Q|P and Q combined|P with Q added back} <when>"
      - "{between|counting both|taking together} P and Q, how much did <who> <gave> <when>"
  - weight: 1.5
    formula: P + Q + R
    wordings:
      - "{add up|sum|<ask> the sum of|<ask> the total of} <whose> P, Q and R <when>"
      - "<ask> <whose> {P + Q + R|P, Q and R combined} <when>"
  - weight: 1.5
    formula: P - Q - R
    wordings:
      - "<ask> <whose> P {<minus> {|both} Q and R|minus Q minus R} <when>"
      - "{subtract|deduct} {|both} Q and R from <whose> P <when>"
  - weight: 2
    formula: (P + Q) / R
    wordings:
      - "<ask> <whose> P {plus|and} Q {|combined|together} as a <share> of R <when>"
      - "what <share> of <whose> R {went to|was spent on|was returned through} P {and|plus} Q <when>"
      - "add <whose> P and Q <when>, {then|and} divide by R"
  - weight: 1
    formula: (P - Q) / R
    wordings:
      - "<ask> <whose> P {less|minus|net of|excluding} Q{,|} {as a <share> of|relative to|all divided by} R <when>"
      - "subtract Q from <whose> P <when> and divide {|the result} by R"
  - weight: 2
    formula: P / average(Q)
    wordings:
      - "<ask> <whose> P {<over>|as a <share> of} {average Q|the average of opening and closing Q|the mean of Q at X and Y} <when>"
      - "divide <whose> Y P by {average Q|the average of its X and Y Q|Q averaged over X and Y}"
  - weight: 1
    formula: P / earlier(P)
    wordings:
      - "<ask> {the ratio of Y P to X P|Y P <over> X P|P in Y as a multiple of X|Y P as a <share> of the X figure}"
  - weight: 0.7
    formula: earlier(P) / P
    wordings:
      - "<ask> {the ratio of X P to Y P|X P <over> Y P|X P as a <share> of Y P}"
  - weight: 0.7
    formula: P / earlier(Q)
    wordings:
      - "<ask> <whose> Y P {<over>|as a <share> of} {X Q|opening Q|beginning Q|Q at the end of X}"
  - weight: 1
    formula: margin(P)
    wordings:
      - "<ask> <whose> P {|%} margin <when>"
  - weight: 1
    formula: per_share(P)
    wordings:
      - "<ask> <whose> P {per share|per diluted share|on a per-share basis} <when>"
  - weight: 2
    formula: average(P / Q)
    wordings:
      - "<ask> <whose> {|X - Y} {3 year|two-year|} average {of|} P as a <share> of Q {|over <both>}"
      - "<ask> the {average|mean} {ratio of P to Q|P/Q} {over|across|for} <both>"
  - weight: 0.7
    formula: average(margin(P))
    wordings:
      - "<ask> <whose> {3 year|two-year|} average P {|%} margin {over|for} <both>"
  - weight: 1.5
    formula: change(P / Q)
    wordings:
      - "{how much|by how many points|how} did <whose> {P as a <share> of Q|ratio of P to Q} <moved> <span>"
      - "<ask> the <move> in <whose> P {as a <share> of|<over>} Q <span>"
  - weight: 0.7
    formula: growth(P) - growth(Q)
    wordings:
      - "how much faster did <whose> P grow than Q <span>"
      - "<ask> <whose> P growth minus Q growth <span>"
  - weight: 0.7
    formula: change(P) / change(Q)
    wordings:
      - "<ask> the change in <whose> P {<over>|as a <share> of} the change in Q <span>"
  - weight: 13
    formula: P; P = E
    wordings:
      - "<ask> <whose> P <of> <when>{?|.} {P is {defined as|calculated as|defined as:|computed as}|define P as|define it as|use|take it as|by that i mean|formula:|P =|treat P as|calculate it as} E"
      - "<ask> <whose> P <when>, {<means>|where P is|where P =|using|taking it as|if P means} E"
      - "<ask> <whose> P {(E)|(<means> E)|, <means> E,|as E} <when>"
      - "{define P as|if P is|let P =|we measure P as|our shop treats P as|P means|assume P equals|using P =|with P defined as} E{.|,} {<ask> <whose> P|what was it|what does that give|compute it|what is that} <of> <when>"
      - "{firm|} P <when>{:| =|,} E"
  - weight: 6
    formula: E
    wordings:
      - "<ask> E <of> <when>"
      - "<ask> <whose> <made_up> <when>, <means> E"
      - "{define|i call|we track|let's define} {|a} <made_up> as E. {what was it|compute it|what does that come to} <of> <when>"
  - weight: 1.5
    formula: P - Q; P = E
    wordings:
      - "<ask> <whose> P {less|minus} Q <when>{?|.} {define P as|P is defined as|P =} E"
  - weight: 1.5
    formula: average(P); P = E
    wordings:
      - "<ask> <whose> {3 year|two-year|} average P {over|for} <both>{?|.} {define P as|P is defined as|P =} E"
  - weight: 1.5
    formula: change(P); P = E
    wordings:
      - "{<ask> the <move> in <whose> P|how much did <whose> P <moved>} <span>{?|.|,} {define P as|where P is|P =} E"
  - weight: 0.7
    formula: growth(P); P = E
    wordings:
      - "{<ask> the growth in <whose> P|by what <percent> did <whose> P <moved>} <span>{?|.|,} {define P as|where P is} E"
  - weight: 1.5
    formula: P; Q = E
    wordings:
      - "<ask> <whose> P <when>{?|.|,} {define Q as|calculate Q as|where Q is|Q is defined as|taking Q as} E"
  - weight: 1
    formula: P / Q; P = E
    wordings:
      - "<ask> <whose> P as a <share> of Q <when>{?|.|,} {define P as|where P is|P =} E"
  - weight: 1
    formula: P; P = Q + R - S; Q = E
    wordings:
      - "<ask> <whose> P <when>? P is defined as{:|} Q + R - S. Q is defined as{:|} E"
  - weight: 3
    formula: prose
    wordings:
      - "{why|how come|for what reason} did <whose> P <moved> {<span>|<when>}"
      - "what {drove|caused|explains|was behind|contributed to|affected} {the <move> in|} <whose> P <when>"
      - "{explain|describe|summarize|discuss|comment on|outline} {<whose> P|the trend in P|the policy on P|the risks to P and Q} <when>"
      - "how {does|did} <who> {recognize|account for|manage|plan to fund|measure|define|use|hedge|value} {|its} P"
      - "what {does|did} <who> {say about|expect for|include in|intend to do with|warn about} P <when>"
      - "which {segment|region|product|business|customer|country} {had the {highest|lowest|most}|contributed most to|dragged down} P <when>"
      - "{is|was} <whose> P {healthy|sustainable|a useful metric|a concern|seasonal|at risk|audited|good} <when>"
      - "{who|when|where} {approved|audits|is|was|will they pay|decides} <whose> P"
      - "what {are the {components|main types|terms|sources} of|is the outlook for|is meant by|kind of} P"
      - "{does|did|has} <who> {have any|disclose|plan|mention|restate} P <when>"
  - weight: 4
    formula: P[part]
    wordings:
      - "<ask> <whose> P {from|in|for|of|attributable to|related to|generated by|tied to} Z <when>"
      - "<ask> <whose> Z P <when>"
      - "how much P {did Z <gave>|came from Z|did <who> <gave> {in|from|on} Z} <when>"
      - "{in|for|within|looking only at} {Z|the Z business}, <ask> <whose> P <when>"
      - "<ask> <whose> P <when> {for|in|from|just for} Z{| only| alone}"
  - weight: 1
    formula: none
    wordings:
      - "<ask> <whose> P {per|<over>|as a <share> of|minus|plus} {employee|store|customer|headcount|market cap|square foot|the share price|tonnes shipped} <when>"

# How an expression is spelled out, with a weight. T, U, V and W are line items.
expressions:
  - [8, T / U, "{T <over> U|T <over> U|Y T / Y U|T as a <share> of U|the ratio of T to U|T <over> {ending|period-end|closing} U|T / U * 100}"]
  - [5, T - U, "{T {minus|less|-} U|Y T - Y U|(T - U)}"]
  - [4, T + U, "{T {plus|+} U|the sum of T and U|T with U added back}"]
  - [5, T / average(U), "{|Y} T <over> {average U|(average U between X and Y)|the average of {X and Y|opening and closing|beginning and ending} U|the mean of U at X and Y|((X U + Y U) / 2)}"]
  - [2, (T - U) / V, "{(T - U) / V|(T minus U) <over> V|T less U, <over> V}"]
  - [2, (T - U) / T, "{(T - U) / T|T minus U, <over> T|T less U as a <share> of T}"]
  - [2, (T + U) / V, "{(T + U) / V|(T plus U) <over> V|T plus U, all <over> V|the sum of T and U <over> V}"]
  - [1, (T + U + V) / W, "{(T + U + V) / W|T, U and V <over> W}"]
  - [2, T / (U + V), "{T / (U + V)|T <over> the sum of U and V|T <over> (U plus V)}"]
  - [1, T / (T + U), "{T / (T + U)|T <over> T plus U}"]
  - [1.5, T / (U - V), "{T / (U - V)|T <over> (U minus V)}"]
  - [1, T + U - V, "{T + U - V|T plus U {minus|less} V}"]
  - [1, T - U - V, "{T - U - V|T less U and V|T minus U minus V}"]
  - [1, T + U + V, "{T + U + V|T plus U plus V}"]
  - [1, 1 - T / U, "{1 - T / U|1 - (T / U)|1 minus T <over> U}"]
  - [3, T / U * N, "{T <over> U{,|} {times|*|x|multiplied by} N{| days}|(T / U) * N|ending T / U x N}"]
  - [1.5, N * T / U, "{N * T / U|N {times|x} T <over> U|N days times T <over> U}"]
  - [2, N * average(T) / U, "N {*|times|x} {(average T between X and Y)|average T|the average of X and Y T} <over> {U|(Y U)}"]
  - [1, average(T) / U * N, "{average T|the average of opening and closing T} <over> U{,|} {times|*} N"]
  - [1.5, N * average(T) / (U + change(V)), "N * {(average T between X and Y)|average T} / ({Y|} U + {change in V between X and Y|the change in V})"]
  - [0.7, T - change(U), "T {minus|less|-} the {change|increase} in U"]
  - [0.7, T * (1 - M), "{T * (1 - M)|T times (1 minus M)}"]
  - [0.7, T * (1 - U) / V, "{T * (1 - U) / V|T x (1 - U) <over> V}"]
  - [0.7, T * U, "T {times|*|multiplied by} U"]
  - [0.5, T * K, "T {times|*|multiplied by} K"]
  - [0.5, T / K, "T <over> K"]
