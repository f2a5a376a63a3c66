# Model-written statements for the made-up reports that `analyst_reports.py` assembles.
# Under each section title: facts, each with ways to say it, and questions with their answers.
# `a|b` are wordings of one question. A null answer is a near miss, which the fact does not answer.
# A slot is a kind and a digit, and slots of one kind differ. No fact answers another's questions.

Business:
  - says:
      - "{company} designs, makes and sells {product1} and {product2} for {market1} customers."
      - "We are a leading supplier of {product1} and {product2}, chiefly to the {market1} market."
    asks:
      What does the company do?|What business is {company} in?|What does {company} sell?: "{product1} and {product2}"
      Which end market does it serve?|Who buys its products, by industry?: "{market1}"
      What is its market share in {product1}?|What is the selling price of its {product2}?: null
  - says:
      - "The company was founded in {old1} and was reincorporated in {state1} in {old2}."
      - "Established in {old1}, {company} has been a {state1} corporation since {old2}."
    asks:
      When was the business started?|In what year was {company} set up?: "{old1}"
      In which state is it incorporated?|Under whose laws is it organized?: "{state1}"
      Who founded the company?|When did {company} go public?: null
  - says:
      - "Demand is seasonal, and is usually strongest in the {nth1} quarter and weakest in the {nth2} quarter."
      - "Because of seasonal ordering, our sales tend to be lowest in the {nth2} quarter and to peak in the {nth1}."
    asks:
      Is the business seasonal?|Do sales vary with the time of year?: "Yes"
      Which quarter is the busiest?|When are sales highest?: "The {nth1} quarter"
      Which is the slowest quarter?: "The {nth2} quarter"
  - says:
      - "Our principal competitors are {firm1}, {firm2} and {firm3}."
      - "We compete mainly with {firm1}, {firm2} and {firm3}, some of which have greater resources than we do."
    asks:
      Who are its main rivals?|Who does {company} compete against?|Name the competitors.: "{firm1}, {firm2} and {firm3}"
      What is {firm1}'s revenue?|Where is {firm2} based?: null
  - says:
      - "{firm1} accounted for {pct1} of net sales in {year} and {pct2} in {last}, and {firm2} for {pct3} in {year}."
      - "Our largest customer, {firm1}, represented {pct1} of {year} revenue ({pct2} in {last}), followed by {firm2} at {pct3}."
    asks:
      What share of sales went to {firm1} in {year}?|How dependent was it on {firm1} in {year}?: "{pct1}"
      What share of sales did {firm1} make up in {last}?: "{pct2}"
      How much of the revenue comes from {firm2}?: "{pct3}"
      Does it have any customer concentration?: "Yes"
      What share of sales went to {firm3}?|When does the contract with {firm1} expire?: null
  - says:
      - "We buy {material1} from a single source in {country1}, and {material2} from several vendors."
      - "While {material2} is widely available, all of our {material1} comes from one vendor in {country1}."
    asks:
      Does it rely on a sole supplier?|Is there any supplier concentration?: "Yes, for {material1}"
      Where does its {material1} come from?: "{country1}"
      How much does it spend on {material1}?|What is the name of the {material2} supplier?: null
  - says:
      - "At year end we held {count1} issued patents and had {small1} applications pending."
      - "Our portfolio includes {small1} pending patent applications and {count1} granted patents."
    asks:
      How many patents does it own?|What is the number of patents granted?: "{count1}"
      How many patent applications are outstanding?: "{small1}"
      How many trademarks does it have?|When do the patents expire?: null
  - says:
      - "Backlog was {money1} at the end of {year}, against {money2} a year before, and we expect to ship {pct1} of it within twelve months."
      - "Unfilled orders, or backlog, went from {money2} in {last} to {money1} in {year}, of which {pct1} should be delivered in the coming year."
    asks:
      How big is the order book?|What was backlog in {year}?: "{money1}"
      What was the backlog one year earlier?|What was the order book in {last}?: "{money2}"
      What part of the backlog will be filled next year?: "{pct1}"
      How many orders were cancelled?: null

Properties:
  - says:
      - "We operate {count1} {site}, of which {small1} are in {country1}, {small2} in {country2}, {small3} in {country3}, {word1} in {country4} and {word2} in {country5}."
      - "The network comprised {count1} {site} at year end: {small1} in {country1}, {small2} in {country2}, {small3} in {country3}, {word1} in {country4}, {word2} in {country5} and the rest at home."
      - "Of our {count1} {site}, {country1} has {small1}, {country2} {small2}, {country3} {small3}, {country4} {word1} and {country5} {word2}."
    asks:
      How many {site} does it have altogether?|What is the total number of {site}?: "{count1}"
      How many {site} does {company} have in {country1}?: "{small1}"
      What is the number of {site} in {country2}?|How many are located in {country2}?: "{small2}"
      How many {site} are there in {country3}?|{country3} has how many {site}?: "{small3}"
      How many {site} does it run in {country4}?: "{word1}"
      How many {site} does it have in {country5}?: "{word2}"
      How many {site} does it have in {country6}?|What is the number of {site} in {country7}?: null
  - says:
      - "Our principal executive offices are in {city1}, under a lease that runs until {future1}."
      - "{company} is headquartered in {city1}, in leased premises whose term ends in {future1}."
    asks:
      Where is the head office?|Where is {company} based?: "{city1}"
      When does the headquarters lease end?: "{future1}"
      Does it own its head office?: "No, it is leased"
      What is the annual rent for the head office?|How large is the headquarters building?: null
  - says:
      - "During {year} we opened {small1} {site} and closed {word1}, and we plan {small2} openings in {next}."
      - "We intend to add {small2} {site} in {next}, having shut {word1} and added {small1} in {year}."
    asks:
      How many new {site} were opened in {year}?: "{small1}"
      How many {site} were shut down?|How many closures were there?: "{word1}"
      How many {site} will it open next year?|What openings are planned for {next}?: "{small2}"
      What does it cost to open one of the {site}?: null

Employees:
  - says:
      - "At the end of {year} we had approximately {big1} full-time and {count1} part-time employees."
      - "Our workforce consisted of about {count1} part-time and {big1} full-time people."
    asks:
      How many full-time staff are there?|What is the full-time headcount?: "{big1}"
      How many people work part time?: "{count1}"
      What is the average employee's pay?|What was staff turnover?|How many employees are women?: null
  - says:
      - "About {pct1} of our employees are covered by collective bargaining agreements, the largest of which expires in {future1}."
      - "Unions represent {pct1} of the workforce, and the main labor contract is up for renewal in {future1}."
    asks:
      What share of staff is unionized?|How much of the workforce belongs to a union?: "{pct1}"
      When does the union agreement run out?: "{future1}"
      What is the name of the union?|What wage rise did the union get?: null

Directors and Officers:
  - says:
      - "{ceo} has served as Chief Executive Officer since {old1}."
      - "Our Chief Executive Officer, {ceo}, took up the post in {old1}."
    asks:
      Who is the CEO?|Who runs the company?|What is the chief executive's name?: "{ceo}"
      Since when has the CEO been in the job?: "{old1}"
      How old is the CEO?|How many shares does the CEO own?|Where did the CEO study?: null
  - says:
      - "{cfo}, age {age1}, joined as Chief Financial Officer from {firm1}."
      - "Before becoming our Chief Financial Officer, {cfo} ({age1}) was treasurer of {firm1}."
    asks:
      Who is the CFO?|Who is the finance chief?: "{cfo}"
      How old is the CFO?: "{age1}"
      Where did the CFO work before?|Does the CFO have experience elsewhere, and where?: "{firm1}"
      What is the CFO's salary?|What bonus did the CFO get?|How much is {cfo} paid?: null
  - says:
      - "The Chief Executive Officer receives an annual base salary of {pay1} and a target bonus of {pct1} of that amount."
      - "Under the employment agreement, the Chief Executive Officer's target bonus is {pct1} of a base salary of {pay1}."
    asks:
      What is the CEO's salary?|How much is the chief executive paid in base pay?|What does the CEO earn?: "{pay1}"
      What is the CEO's target bonus?: "{pct1} of base salary"
      What is the chairman's salary?|What is the CEO's severance pay?: null
  - says:
      - "On {date1}, {person1} resigned as {role1} {leaving1}, and {person2} was named as successor."
      - "{person2} succeeded {person1}, who stepped down as {role1} on {date1} {leaving1}."
    asks:
      Who left as {role1}?|Which executive quit?: "{person1}"
      Who is the new {role1}?|Who replaced {person1}?: "{person2}"
      Why did {person1} leave?: "{leaving1}"
      When did the {role1} step down?: "{date1}"
      What is the new {role1}'s salary?|Who is the {role2}?: null
  - says:
      - "The board has {word1} members and is chaired by {person1}."
      - "{person1} chairs a board of {word1} directors."
    asks:
      Who is the chair of the board?: "{person1}"
      How many directors are there?|How large is the board?: "{word1}"
      What fee do directors receive?|How often did the board meet?: null
  - says:
      - "The proposal on executive pay received {big1} votes for and {big2} against, with {count1} abstentions."
      - "Shareholders cast {big2} votes against the say-on-pay resolution and {big1} in favor, and {count1} abstained."
    asks:
      How many votes opposed the pay proposal?: "{big2}"
      How many votes supported the resolution on pay?: "{big1}"
      How many abstentions were there?: "{count1}"

Results of Operations:
  - says:
      - "Revenue rose {pct1} to {money1}, mainly because of {good1}, partly offset by {bad1}."
      - "Despite {bad1}, net sales grew {pct1}, to {money1}, driven by {good1}."
    asks:
      Why did revenue go up?|What drove sales growth?|What was behind the higher top line?: "{good1}"
      What held sales back?|What offset the growth in revenue?: "{bad1}"
      How fast did sales grow?|By what percentage did revenue increase?: "{pct1}"
      Did sales decline?: "No, they rose {pct1}"
      What was revenue growth in {country1}?: null
  - says:
      - "Gross margin narrowed to {low1} from {high1}, reflecting {cost1}."
      - "As a result of {cost1}, gross margin contracted from {high1} in {last} to {low1} in {year}."
    asks:
      Why did gross margin fall?|What explains the change in gross margin?|What hurt margins?: "{cost1}"
      Did gross margin improve?|Is the gross margin getting better?: "No, it fell to {low1} from {high1}"
      What was gross margin the year before?: "{high1}"
  - says:
      - "Operating expenses increased by {money1}, primarily due to {spend1}."
      - "The {money1} increase in operating expenses is largely attributable to {spend1}."
    asks:
      Why were operating costs higher?|What was the chief cause of the rise in opex?: "{spend1}"
      By how much did operating expenses rise?: "{money1}"
  - says:
      - "Results for {year} include a special charge of {more1} ({less1} after tax, or {eps1} a share), mostly for {event1}."
      - "In {year} we booked an exceptional cost of {more1}, which is {less1} net of tax and {eps1} per share, largely related to {event1}."
    asks:
      How big was the unusual charge in {year}?|What was the pre-tax size of the {year} one-time cost?: "{more1}"
      What did the {year} one-time item cost after tax?: "{less1}"
      What was the per-share effect of the special item in {year}?: "{eps1}"
      What was the {year} one-time charge for?|What caused the unusual cost in {year}?|Why was a special charge taken in {year}?: "{event1}"
  - says:
      - "The prior year's results, for {last}, included a one-time gain of {money1}, or {eps1} a share, from {gain1}."
      - "A year ago, in {last}, earnings benefited by {money1} ({eps1} per share) from {gain1}, which did not recur."
    asks:
      How large was the unusual gain in the previous year?|What was last year's exceptional gain?: "{money1}"
      Where did the gain in {last} come from?|What unusual event lifted profit in {last}?: "{gain1}"
  - says:
      - "Adjusted EBITDA was {money1} for the quarter and {money2} for the full year, compared with {money3} and {money4} in the same periods of {last}."
      - "Quarterly adjusted EBITDA came to {money1}, against {money3} a year earlier, and the full-year figure to {money2}, against {money4}."
    asks:
      What was adjusted EBITDA in the quarter?: "{money1}"
      What was adjusted EBITDA for the whole year?: "{money2}"
      What was adjusted EBITDA in the year-ago quarter?|What was the prior-year quarter's adjusted EBITDA?: "{money3}"
      What was full-year adjusted EBITDA in {last}?: "{money4}"
      What was adjusted EBITDA in {old1}?|What was adjusted free cash flow?: null
  - says:
      - "Organic sales grew {pct1} in {segment1} and {pct2} in {segment2}, but fell {pct3} in {segment3}."
      - "Excluding acquisitions, {segment3} sales were down {pct3}, whereas {segment1} was up {pct1} and {segment2} up {pct2}."
    asks:
      Which segment shrank organically?|Which division was a drag on growth?: "{segment3}"
      What was organic growth in {segment1}?: "{pct1}"
      How fast did {segment2} grow, leaving out deals?: "{pct2}"
      What was organic growth in {segment4}?|What was the profit of {segment1}?: null
  - says:
      - "The effective tax rate was {pct1}, compared with {pct2} in {last}, owing to {tax1}."
      - "Because of {tax1}, our effective tax rate moved from {pct2} to {pct1}."
    asks:
      Why did the tax rate change?|What was the reason for the different tax rate?: "{tax1}"
      How does the tax rate compare with the year before?: "{pct1}, against {pct2}"
      What is the tax rate in {country1}?: null
  - says:
      - "We ended the year with {big1} paying subscribers, and retained {pct1} of those we began it with."
      - "Subscriber retention was {pct1}, and paid subscriptions reached {big1}."
    asks:
      How many subscribers does it have?: "{big1}"
      What was the retention rate?: "{pct1}"
      What does a subscription cost?|What is revenue per subscriber?: null
  - says:
      - "This report covers the {nth1} quarter, which ended on {date1}, and was approved on {date2}."
      - "On {date2}, {company} published its results for the three months to {date1}, its {nth1} quarter."
    asks:
      When did the quarter close?|What was the last day of the reporting period?: "{date1}"
      Which quarter is being reported?: "The {nth1} quarter"

Outlook:
  - says:
      - "For {next}, we expect revenue of {less1} to {more1} and earnings of about {eps1} per share."
      - "Management forecasts {next} earnings of roughly {eps1} a share, on sales of {less1} to {more1}."
    asks:
      What is the revenue guidance?|What sales does it expect next year?: "{less1} to {more1}"
      What EPS is it guiding to?|What is the earnings outlook for {next}?: "{eps1} per share"
      What is the revenue guidance for {future1}?|What margin does it expect in {next}?: null
  - says:
      - "We plan capital expenditures of {money1} in {next}, chiefly for {project1}."
      - "Capital spending in {next} is budgeted at {money1}, most of it on {project1}."
    asks:
      How much capex is planned?|What does it intend to invest next year?: "{money1}"
      What will the capital budget be spent on?: "{project1}"
  - says:
      - "We intend to raise output of {product1} from {small1} to {count1} units a month by {future1}."
      - "Monthly production of {product1}, now {small1} units, should reach {count1} in {future1}."
    asks:
      What change in output is planned?|Is production going to increase?: "From {small1} to {count1} units a month"
      How many units are made each month today?: "{small1}"
      What does a unit cost to make?: null
  - says:
      - "Management will discuss the results on a webcast at {time1} on {date1}, and a replay will be available for {small1} days."
    asks:
      When is the earnings call?|At what time does the webcast start?: "{time1} on {date1}"
      For how long can the replay be heard?: "{small1} days"
      What is the dial-in number?|When is the annual meeting?: null

Liquidity and Capital Resources:
  - says:
      - "The board declared a quarterly dividend of {eps1} per share, payable on {date1} to holders of record on {date2}."
      - "Shareholders of record on {date2} will receive a dividend of {eps1} a share on {date1}."
    asks:
      How much is the dividend?|What payout per share was announced?: "{eps1} per share"
      When will the dividend be paid?: "{date1}"
      What is the record date?: "{date2}"
      What is the dividend yield?: null
  - says:
      - "We repurchased {big1} shares for {money1}, leaving {money2} under the authorization."
      - "After buying back {big1} shares at a cost of {money1}, we may still repurchase up to {money2}."
    asks:
      How many shares were bought back?: "{big1}"
      How much was spent on buybacks?: "{money1}"
      How much remains under the buyback plan?|What is left of the repurchase authority?: "{money2}"
      What is the share price?|When does the buyback plan expire?: null
  - says:
      - "Our {money1} revolving credit facility matures in {future1}, and nothing was drawn on it at year end."
      - "There were no borrowings under the revolving credit facility of {money1}, which expires in {future1}."
    asks:
      How large is the revolver?|What is the size of the credit line?: "{money1}"
      When does the credit facility end?: "{future1}"
      Has it drawn on its revolver?: "No"
      Which bank provides the revolver?|What interest rate does the credit facility carry?: null
  - says:
      - "In {month1} we issued {money1} of {rate1} senior notes due {future1}, and used the proceeds to {use1}."
      - "To {use1}, we sold {money1} of senior notes in {month1}, which bear interest at {rate1} and mature in {future1}."
    asks:
      What is the coupon on the new bonds?: "{rate1}"
      Why did it issue notes?|What was the bond money used for?: "To {use1}"
      When are the senior notes due?: "{future1}"
      Who underwrote the notes?|Who is the trustee for the notes?: null
  - says:
      - "Our long-term debt is rated {grade1} by S&P and {moody1} by Moody's."
      - "Moody's rates us {moody1}, and S&P {grade1}."
    asks:
      What is its S&P rating?: "{grade1}"
      How does Moody's rate the debt?: "{moody1}"
      What is the Fitch rating?: null
  - says:
      - "We were in compliance with all covenants, including a maximum leverage ratio of {ratio1}."
      - "The loan agreement caps leverage at {ratio1}, and we met this and every other covenant."
    asks:
      Has it breached any covenant?: "No"
      What is the leverage limit?: "{ratio1}"

Acquisitions and Divestitures:
  - says:
      - "On {date1}, we acquired {firm1}, a maker of {product1} in {country1}, for {money1} in cash."
      - "We paid {money1} on {date1} to purchase {firm1}, which produces {product1} in {country1}."
    asks:
      Which company did it buy?|What acquisitions were made?|Were there any takeovers, and of whom?: "{firm1}"
      What was the purchase price of {firm1}?|How much did the acquisition cost?: "{money1}"
      When did the purchase of {firm1} close?: "{date1}"
      What does {firm1} make?: "{product1}"
      How many employees does {firm1} have?|How much was paid for {firm2}?: null
  - says:
      - "We sold our {segment1} business to {firm1} for {money1}, and recorded a loss of {money2}."
      - "The disposal of the {segment1} unit to {firm1} brought in {money1} and resulted in a {money2} loss."
    asks:
      What did the company divest?|Which business was sold?: "The {segment1} business"
      Who bought the {segment1} business?: "{firm1}"
      What were the proceeds of the disposal?: "{money1}"
      Was the divestiture made at a profit?: "No, at a loss of {money2}"
      Why was the {segment1} business sold?: null
  - says:
      - "We intend to separate our {segment1} division into a listed company by {future1}, at an expected cost of {money1}."
    asks:
      Is it spinning anything off?|Is a demerger planned?: "Yes, the {segment1} division"
      How much will the spin-off cost?: "{money1}"
      Who will lead the spun-off company?: null
  - says:
      - "The restructuring plan will eliminate {count1} positions and should save {money1} a year, at a cost of {money2}."
      - "We expect to incur {money2} to cut {count1} jobs under the restructuring, for annual savings of {money1}."
    asks:
      How many people are being laid off?: "{count1}"
      What savings will the restructuring bring?: "{money1} a year"
      What will the restructuring cost?: "{money2}"
  - says:
      - "We recorded a goodwill impairment of {money1} in the {segment1} unit because of {bad1}."
      - "Following {bad1}, goodwill of the {segment1} unit was written down by {money1}."
    asks:
      Was anything written off?|Were there any impairments?: "Yes, {money1} of goodwill"
      Why was goodwill impaired?: "{bad1}"
      Which unit took the write-down?: "{segment1}"

Legal Proceedings:
  - says:
      - "{firm1} filed suit against us in {state1}, alleging {claim1} and seeking damages of {money1}."
      - "We are the defendant in an action in {state1} in which {firm1} claims {money1} for {claim1}."
    asks:
      Is the company being sued?|Is there any significant litigation?: "Yes, by {firm1} for {claim1}"
      What is the lawsuit about?|What does {firm1} allege?: "{claim1}"
      How much is the plaintiff asking for?: "{money1}"
      Who is the judge in the case?|When is the trial?|Which law firm represents the company?: null
  - says:
      - "In {month1} we paid a penalty of {money1} to settle an inquiry by {agency1} into {probe1}."
      - "An investigation of {probe1} by {agency1} ended in {month1} with a fine of {money1}."
    asks:
      Which regulator investigated the company?: "{agency1}"
      How large was the fine?: "{money1}"
      What was the probe about?: "{probe1}"

Risk Factors:
  - says:
      - "The {market1} industry is cyclical, and a downturn would reduce demand for our products."
      - "Our results rise and fall with the cycles of the {market1} industry."
    asks:
      Is the business exposed to economic cycles?|Is demand cyclical?: "Yes"
  - says:
      - "A 10% move in the {currency1} would change operating profit by {money1}, and we hedge with {hedge1}."
      - "We use {hedge1} against the {currency1}, in which a 10% change is worth {money1} of operating profit."
    asks:
      Which currency is it most exposed to?: "The {currency1}"
      How does it manage FX risk?|Which instruments are used for hedging?: "{hedge1}"
      How sensitive is profit to the {currency2}?: null
  - says:
      - "In {month1}, an intruder gained access to our systems and to the records of {big1} customers."
    asks:
      Has there been a cyber attack?|Did it suffer a data breach?: "Yes, in {month1}"
      How many customers did the breach affect?: "{big1}"
      Who was behind the attack?|How much ransom was paid?: null

Controls and Auditor:
  - says:
      - "{auditor1} has been our independent registered public accounting firm since {old1}."
      - "Our financial statements have been audited by {auditor1} since {old1}."
    asks:
      Who is the auditor?|Which firm audits the accounts?: "{auditor1}"
      For how long has it had the same auditor?: "Since {old1}"
      What were the audit fees?|Who is the audit partner?: null
  - says:
      - "Management concluded that internal control was not effective, because of a material weakness in {control1}."
      - "We identified a material weakness in {control1}, so our controls were not effective at year end."
    asks:
      Were internal controls effective?: "No"
      What was the control deficiency?|Where is the material weakness?: "{control1}"
  - says:
      - "Our common stock trades on the {exchange1} under the symbol {ticker1}, and had {count1} holders of record."
      - "There were {count1} registered holders of our shares, which are listed on the {exchange1} as {ticker1}."
    asks:
      What is the ticker?: "{ticker1}"
      Where are the shares listed?: "The {exchange1}"
      How many shareholders of record are there?: "{count1}"
      Who is the largest shareholder?|What is the market capitalization?: null
