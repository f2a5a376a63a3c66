# Model-written parts of messages. A message is one `ask` and one wording of each of the `facts`,
# in any order. `{a|b}` is a choice, and `#` a number that the formula leaves out. The letters are
# renamed to their order in the message.
parts:
  rate: "{{at|with|assuming|using|given} R%{| interest| a year| per year| p.a.| annually| per annum}|{interest |annual |the |}rate {is |of |= |}R%|R% {interest|rate|a year|annual interest|yearly}|r = R%}"
  apr: "{<rate>|<rate>|R% {apr|fixed}|apr {of |is |}R%|{the bank|the lender|the dealer} {charges|quoted|offers|wants} R%}"
  return: "{<rate>|{earning|growing|returning|it earns|it grows|that pays|yielding|compounding at|i expect} R%{| a year| annually| per year}|R% {return|growth|yield|annual return}}"
  discount: "{<rate>|discount{ed at| rate| rate of| rate is| at} R%|R% {discount rate|cost of capital|required return|hurdle rate|wacc}|{wacc|cost of capital|required return|hurdle|opportunity cost} {is |of |}R%|money is worth R%}"
  years: "{{over|for|after|in|across} N {years|years|yrs|yr}|N{-year| year|y|yr} {term|horizon|period}|{term|tenure|horizon|time|duration} {is |of |= |}N years|N years}"
  months: "{{over|for|in|across} N {months|months|mo|mths}|N{-month| month} term|{term|tenure|duration} {is |of |}N months|N {months|monthly instalments|monthly payments}}"
  loan: "{{i borrow|borrowing|we borrowed|i took out|financing|i owe|loan of|mortgage of|principal|loan amount|a car loan for|on} $P|{a |}$P {loan|mortgage|home loan|car loan|student loan|note|borrowed|business loan}|$P}"
  lump: "{{i invest|i put in|i deposit|investing|start with|i have|principal|deposit|we park|i lock away} $P{| today| now| once}|$P {invested|deposited|lump sum|in a cd|in savings|in a fund|today|up front}|$P}"
  later: "{{i will get|i'll receive|we are promised|i need|a payout of|someone owes me|i want to have|a bill of|face value|future amount} $P|$P {due|payable|to be received|coming|promised|at maturity|later}}"
  outlay: "{{invest|investment|initial outlay|it costs|we pay|upfront cost|capex|spend|a machine costs|initial investment of|buy in for|put in} $P{| today| now| up front}|$P {outlay|up front|invested|initial cost|out today}}"
  inflows: "{returns|it pays back|inflows|cash flows of|we get|bringing in|it generates|then receive|cash back|savings of|yearly inflows are} <list>{||| over the next # years| at each year end| in years # to #| in the # years after| in turn}"
  level: "{returns|it pays|it brings in|we get|saves|it generates|inflows of|then} $Q {a year|per year|annually|each year|yearly} for N years"
  resale: "{sold for|salvage value|resale of|scrap worth|exit at|we then sell it for|terminal value} $S{| at the end| in the last year| at the end of year #}"
  single: "{one payout of|a single exit at|get back|it returns|nothing until a lump sum of} $Q {after N years|in N years|in year N|N years later}"
  what: "{what is|what's|whats|calculate|find|compute|work out|give me|tell me|i need|can you get|how much is|}"
  payment: "{<what> {the |my |}{monthly |}{payment|repayment|instalment|installment|emi|p&i}|how much {do i pay|will it cost|is due|would i owe|goes out} {each|per|a|every} month|what would i be paying monthly|monthly?}"
  fv: "{<what> {the |}{future value|fv|final amount|ending balance|maturity value|accumulated amount}|{what|how much} {will i have|will it be worth|does it grow to|do i end up with|does that become|will be in the account}{| at the end}}"
  pv: "{<what> {the |its |}{present value|pv|value today|discounted value|current worth}|what is {it|that} worth {today|now|right now}|{what|how much} {should i pay for it|is a fair price} {now|today}}"
  npv: "{<what> {the |its |}{npv|net present value}|how much value does it add in today's money, net of the cost}"
  irr: "{<what> {the |its |}{irr|internal rate of return}|at what rate is the npv nil|what discount rate makes it break even}"
  cagr: "{<what> {the |its |}{cagr|compound annual growth rate|annualised growth|annualized return|average yearly growth rate|compound rate per year}|how fast did it grow {per year|a year|annually}|what {annual|yearly} {rate|return} is that}"
  thing: "{revenue|sales|the price|my portfolio|profit|the stock|rent|our house|the fund|my salary|users|ebitda|the index|costs}"
  old: "{{it was|started at|before it was|originally|bought at|it used to be|beginning value|initially|back then it was|old value} $P}"
  new: "{{now it is|ended at|it's now|today|sold at|it reached|ending value|currently|it is worth|new value} $Q}"
  move: "{<thing> {went|moved|grew|rose|fell|dropped|climbed|changed|slid} {from $P to $Q|from $P to $Q|to $Q from $P}|<thing> {is|hit|came in at} $Q, {up from|down from|against|versus|compared with} $P|<thing> $P -> $Q|$P {became|turned into|grew into|is now} $Q}"
  each: "{{i save|i put away|depositing|i add|contributing|i invest|paying in|sip of} $Q|$Q {saved|deposited|invested|goes in}|$Q}"
  get: "{{i receive|it pays|a pension of|payments of|an annuity of|rent of|we collect} $Q|$Q {received|paid to me}}"
  monthly: "{a month|per month|monthly|every month|each month|at the end of each month}"
  yearly: "{a year|per year|annually|every year|each year|yearly|at each year end}"
  compounded: "{compounded|compounding|with interest added|credited|interest paid}"
  price: "{{the price is|it costs|priced at|the bill is|list price|a jacket is|the invoice is|sticker says} $P|$P}"

kinds:  # weight, formula, ask, facts
  - [5, "payment(P, R / 12, N * 12)", <payment>, [<loan>, <apr>, <years>]]
  - [4, "payment(P, R / 12, N)", <payment>, [<loan>, <apr>, <months>]]
  - [1, "payment(P, R, N)", "<what> the {annual|yearly|year-end} {payment|instalment|repayment}", [<loan>, <apr>, <years>]]
  - [1, "payment(P, R / 4, N * 4)", "<what> the quarterly {payment|instalment|repayment}", [<loan>, <apr>, <years>]]
  - [1, "payment(P - Q, R / 12, N * 12)", <payment>, ["{the house is|the car costs|price|buying at} $P", "{$Q down|deposit of $Q|i put $Q down|trade-in worth $Q}", <apr>, <years>]]
  - [1, "payment(P * (1 - Q), R / 12, N * 12)", <payment>, ["{the house is|the flat costs|price|buying at} $P", "{Q% down|a Q% deposit|down payment Q%}", <apr>, <years>]]
  - [1, "interest(P, R / 12, N * 12)", "{<what> the total interest|how much interest will i pay {in all|in total|over the life of it}}", [<loan>, <apr>, <years>]]
  - [1, "interest(P, R / 12, N)", "{<what> the total interest|how much of what i repay is interest}", [<loan>, <apr>, <months>]]
  - [3, "fv(P, R, N)", <fv>, [<lump>, <return>, <years>]]
  - [1, "fv(P, R, N)", <fv>, [<lump>, <return>, <years>, "<compounded> {annually|yearly|once a year}"]]
  - [2, "fv(P, R / 12, N * 12)", <fv>, [<lump>, <return>, <years>, "{<compounded> monthly|monthly compounding}"]]
  - [1, "fv(P, R / 12, N)", <fv>, [<lump>, <return>, "{for|after|over} N months", "{<compounded> monthly|monthly compounding}"]]
  - [2, "fv(P, R / 4, N * 4)", <fv>, [<lump>, <return>, <years>, "{<compounded> {quarterly|every quarter}|quarterly compounding}"]]
  - [1, "fv(P, R / 2, N * 2)", <fv>, [<lump>, <return>, <years>, "<compounded> {semi-annually|semiannually|half-yearly|twice a year}"]]
  - [1, "fv(P, R / 365, N * 365)", <fv>, [<lump>, <return>, <years>, "{<compounded> daily|daily compounding}"]]
  - [1, "fv(P, R / Q, N * Q)", <fv>, [<lump>, <return>, <years>, "<compounded> Q times {a|per} year"]]
  - [1, "fv(P, R, N) - P", "{how much {compound |}interest {is earned|do i make|builds up}|<what> the {compound interest|interest earned|gain alone}}", [<lump>, <return>, <years>]]
  - [1, "fv(P, R / 4, N * 4) - P", "{how much interest {is earned|do i make}|<what> the interest {earned|alone}}", [<lump>, <rate>, <years>, "<compounded> quarterly"]]
  - [2, "savings(Q, R / 12, N * 12)", <fv>, ["<each> <monthly>", <return>, <years>]]
  - [1, "savings(Q, R / 12, N)", <fv>, ["<each> <monthly>", <return>, "{for|over} N months"]]
  - [2, "savings(Q, R, N)", <fv>, ["<each> <yearly>", <return>, <years>]]
  - [1, "savings(Q, R / 4, N * 4)", <fv>, ["<each> {a quarter|quarterly|every quarter}", <return>, <years>]]
  - [1, "fv(P, R / 12, N * 12) + savings(Q, R / 12, N * 12)", <fv>, ["{i already have|starting with|opening balance} $P", "<each> <monthly>", <return>, <years>]]
  - [1, "fv(P, R, N) + savings(Q, R, N)", <fv>, ["{i already have|starting with|opening balance} $P", "<each> <yearly>", <return>, <years>]]
  - [1, "deposit(P, R / 12, N * 12)", "how much {must i|should i|do i need to} {save|put away|invest} <monthly>", ["{i want|the goal is|to reach|target} $P", <return>, <years>]]
  - [3, "pv(P, R, N)", "{<pv>|<pv>|how much {must i|do i need to} {invest|set aside|deposit} {now|today}}", [<later>, <discount>, "{in N years|N years {from now|out|away}|at the end of year N}"]]
  - [1, "pv(P, R / 12, N * 12)", "{<pv>|how much must i deposit today}", [<later>, <discount>, "in N years", "<compounded> monthly"]]
  - [1, "pv(P, R / 4, N * 4)", "{<pv>|how much must i deposit today}", [<later>, <discount>, "in N years", "<compounded> quarterly"]]
  - [1, "pv(P, R / 2, N * 2)", <pv>, [<later>, <discount>, "in N years", "<compounded> {semi-annually|twice a year|half-yearly}"]]
  - [2, "annuity(Q, R, N)", <pv>, ["<get> <yearly>", <discount>, "{for|over} N years"]]
  - [1, "annuity(Q, R / 12, N * 12)", <pv>, ["<get> <monthly>", <discount>, "{for|over} N years"]]
  - [1, "annuity(Q, R / 12, N)", <pv>, ["<get> <monthly>", <discount>, "{for|over} N months"]]
  - [3, "cagr(P, Q, N)", <cagr>, [<move>, <years>]]
  - [2, "cagr(P, Q, N)", <cagr>, [<old>, <new>, "{N years {later|apart|have passed}|held N years|over N years}"]]
  - [1, "cagr(P, Q, N)", <cagr>, ["{N years ago it was $P|it was $P N years ago|i paid $P N years back}", <new>]]
  - [2, "cagr(P, Q, Y - X)", <cagr>, ["{<thing> was $P in X|in X it was $P|X: $P|bought in X for $P}", "{it reached $Q {in|by} Y|in Y it is $Q|Y: $Q|sold in Y for $Q}"]]
  - [1, "cagr(P, Q, Y - X)", <cagr>, [<move>, "{between X and Y|from X to Y|over X-Y}"]]
  - [3, "growth(P, Q)", "{<what> the {percent|percentage|%} {change|move|growth|difference}|by what {percent|percentage}|how much is that in {percent|%|percentage terms}}", [<move>]]
  - [1, "growth(P, Q)", "{<what> the {percent|percentage|%} {change|gain or loss|return}|how many percent is that}", [<old>, <new>]]
  - [1, "P * (1 - R)", "{<what> the {sale|final|reduced|new} price|what do i pay}", [<price>, "{R% off|a R% discount|marked down R%|cut by R%}"]]
  - [1, "P * R", "{<what> the discount {in money|amount}|how much do i save}", [<price>, "{R% off|a R% discount|marked down R%}"]]
  - [1, "P * (1 + R)", "{<what> the total|what do i pay {in all|altogether}}", [<price>, "{plus|add|before|with another} R% {tax|vat|gst|tip|service|markup}"]]
  - [1, "P / (1 + R)", "<what> the {net|pre-tax|ex-vat|underlying} {price|amount}", ["<price> {including|with|after|inclusive of} R% {tax|vat|gst}"]]
  - [5, "npv(R, -P, <flows>)", <npv>, [<outlay>, <inflows>, <discount>]]
  - [2, "npv(R, -P, <flows>)", <npv>, ["{cash flows|flows|cfs|the series is|} -$P, <list>", <discount>]]
  - [1, "npv(R, 0, <flows>)", <pv>, [<inflows>, <discount>]]
  - [3, "npv(R, -P, repeat(Q, N))", <npv>, [<outlay>, <level>, <discount>]]
  - [4, "irr(-P, <flows>)", <irr>, [<outlay>, <inflows>]]
  - [2, "irr(-P, <flows>)", <irr>, ["{cash flows|flows|cfs|the series is|} -$P, <list>"]]
  - [2, "irr(-P, repeat(Q, N))", <irr>, [<outlay>, <level>]]
  - [2, "npv(R, -P, repeat(Q, N - 1), Q + S)", <npv>, [<outlay>, "<level>{,| and|, then} <resale>", <discount>]]
  - [2, "irr(-P, repeat(Q, N - 1), Q + S)", <irr>, [<outlay>, "<level>{,| and|, then} <resale>"]]
  - [2, "npv(R, -P, repeat(0, N - 1), Q)", <npv>, [<outlay>, <single>, <discount>]]
  - [2, "irr(-P, repeat(0, N - 1), Q)", <irr>, [<outlay>, <single>]]
  - [1, "npv(R, -P, E, -F, G, H)", <npv>, ["{flows|} -$P, $E, -$F, $G, $H", <discount>]]
  - [1, "npv(R, -P, <flows>)", <npv>, ["{year #:|t0|today|now:} -$P{,|;} <indexed>", <discount>]]
  - [1, "irr(-P, <flows>)", <irr>, ["{year #:|t0|today|now:} -$P{,|;} <indexed>"]]
  - [1, "irr(-P, <flows>)", <irr>, [<outlay>, <inflows>, "{our hurdle is|the bank charges|we usually want} #%"]]
  - [2, none, <opinion>, [<loan>, <apr>, <years>]]
  - [2, none, <opinion>, [<lump>, <return>, <years>]]
  - [1, none, <opinion>, [<move>, <years>]]
  - [1, none, <opinion>, [<move>]]
  - [1, none, <opinion>, [<outlay>, <level>]]
  - [1, none, <payment>, [<loan>, "{<apr>|<years>}"]]
  - [1, none, <fv>, [<lump>, "{<return>|<years>}"]]

opinions:
  - is that {normal|typical|risky|a bad sign|legal|common these days}
  - "{any|got any} {advice|tips|thoughts|red flags}"
  - what {questions should i ask|documents will i need|are the risks|should i watch out for|could go wrong|are my options}
  - "{write|draft} {an email|a short note|a tweet|a headline|a memo} about {it|this}"
  - how do i {explain this to my partner|record it in the books|report it on my return|negotiate|stop worrying}
  - "{why would that be|what might explain it|who regulates this|does it affect my credit score}"
  - "{translate that into french|put that more formally|just so you know|fix my grammar}"

# Said before or after any message.
before:
  - "{hi|hey|hello|ok|so|hmm|sorry}{,|!|.}"
  - "{quick|dumb|homework|exam|another} question{:|.|,}"
  - "{help me out|settle an argument|check this for me|i'm bad with numbers|my spreadsheet broke}."
  - "{i'm #|i am # years old|we have # kids|problem #|question #|my team of # is stuck}{.|,}"
  - "{i've been with this bank # years|i spoke to # advisers|my credit score is #|meeting in # minutes}."
after:
  - "{thanks|thx|please|pls|cheers|ty|asap|roughly is fine|just the number|show the working}"
  - "{round to # decimals|to # decimal places|i'm # if that matters|due in # days|(# marks)}"

# Said after a message that plainly asks for its sum, which is then still wanted.
also:
  - "{should i do it|is that good|is it worth it|can i afford that|is that a lot|any advice|go or no go}?"
  - "{and explain what it means|explain it simply too|tell me if that's normal|what do you think}"

# Words that may stand for each other.
alike:
  - [years, yrs]
  - [percent, percentage, pct]
  - [monthly, per month, each month]
  - [a year, per year, annually, per annum]
  - [what's, what is, whats]
  - [calculate, compute, work out, find, figure out]
  - [payment, repayment, instalment]
  - [loan, mortgage]
  - [invest, put in, deposit]
  - [rose, increased, climbed, jumped, went up]
  - [fell, dropped, declined, slipped, went down]
  - [revenue, sales, turnover]
  - [npv, net present value]
  - [irr, internal rate of return]
  - [cagr, compound annual growth rate]
