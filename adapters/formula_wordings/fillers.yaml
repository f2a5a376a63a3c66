# Model-written fillers for the model-written questions: names of items, other rows, parts, companies, and asides.
names:
  revenue: [revenue, total revenue, revenues, turnover, top line, net revenue, total operating revenues]
  net_sales: [net sales, sales, total net sales, total sales]
  cogs: [cost of goods sold, COGS, cost of sales, cost of revenue, cost of products sold, total cost of revenues]
  gross_profit: [gross profit, gross income, total gross profit, gross margin dollars]
  research: [R&D, research and development, R&D expense, research and development costs, R&D spending, research spend]
  selling: [selling and marketing expenses, sales and marketing expense, S&M, selling expenses, marketing expense,
    selling and distribution costs]
  administrative: [general and administrative expenses, G&A, administrative expenses, admin costs, G&A expense]
  sga: [SG&A, "selling, general and administrative expenses", SG&A expense, SGA, "selling, general & admin costs",
    overhead]
  advertising: [advertising expense, advertising costs, ad spend, advertising, advertising spending]
  staff_costs: [staff costs, personnel expenses, payroll, compensation and benefits, salaries and wages, employee costs,
    wage bill]
  restructuring: [restructuring charges, restructuring costs, restructuring expense, restructuring and related charges]
  operating_expenses: [operating expenses, opex, total operating expenses, operating costs, total opex]
  total_costs: [total costs and expenses, total expenses, total operating costs and expenses, total costs]
  operating_income: [operating income, operating profit, EBIT, income from operations, operating earnings,
    earnings before interest and taxes, op income]
  interest_expense: [interest expense, finance costs, interest costs, interest charges, borrowing costs, interest bill]
  interest_income: [interest income, finance income, interest earned, total interest income]
  net_interest_income: [net interest income, NII, net interest revenue]
  pretax_income: [pretax income, income before income taxes, profit before tax, pre-tax earnings, EBT, PBT,
    earnings before taxes]
  income_tax: [income tax expense, provision for income taxes, tax expense, tax provision, income taxes, tax charge]
  continuing_income: [income from continuing operations, earnings from continuing operations,
    profit from continuing operations, net income from continuing ops]
  net_income: [net income, net earnings, net profit, bottom line, profit after tax,
    net income attributable to shareholders, after-tax earnings]
  comprehensive_income: [comprehensive income, total comprehensive income, comprehensive earnings,
    comprehensive income attributable to shareholders]
  eps_diluted: [diluted EPS, EPS, diluted earnings per share, earnings per share, net income per diluted share,
    fully diluted EPS]
  eps_basic: [basic EPS, basic earnings per share, basic net income per share, undiluted EPS, earnings per basic share]
  diluted_shares: [diluted shares, diluted share count, weighted-average diluted shares,
    diluted weighted average shares outstanding, fully diluted share count]
  basic_shares: [basic shares, basic share count, weighted-average basic shares,
    basic weighted average shares outstanding]
  dividends_per_share: [dividends per share, DPS, dividend per share, cash dividends declared per share,
    per-share dividend]
  cash: [cash and cash equivalents, cash, cash balance, cash on hand, cash & equivalents, cash position,
    cash at bank and in hand]
  short_term_investments: [short-term investments, marketable securities, current marketable securities, ST investments,
    current investments]
  receivables: [accounts receivable, receivables, trade receivables, AR, net accounts receivable, trade debtors, A/R]
  inventory: [inventory, inventories, total inventories, merchandise inventory, net inventory, stock on hand]
  prepaid: [prepaid expenses, prepaids, prepayments, prepaid costs]
  current_assets: [current assets, total current assets, short-term assets]
  ppe: [net PP&E, "property, plant and equipment", PP&E, net property and equipment, fixed assets, net PPE,
    tangible fixed assets]
  goodwill: [goodwill, goodwill balance, carrying amount of goodwill, net goodwill]
  intangibles: [intangible assets, intangibles, net intangible assets, acquired intangibles,
    identifiable intangible assets]
  assets: [total assets, assets, asset base, balance sheet total]
  payables: [accounts payable, payables, trade payables, AP, trade creditors, A/P, amounts owed to suppliers]
  accrued: [accrued liabilities, accrued expenses, accruals, accrued expenses and other]
  deferred_revenue: [deferred revenue, unearned revenue, contract liabilities, current deferred revenue,
    deferred income]
  short_term_debt: [short-term debt, short-term borrowings, ST debt, current borrowings, short term loans]
  current_long_term_debt: [current portion of long-term debt, current maturities of long-term debt,
    long-term debt due within one year, CPLTD, current portion of LT debt]
  long_term_debt: [long-term debt, LT debt, long-term borrowings, non-current borrowings,
    long-term debt net of current portion, noncurrent debt]
  current_liabilities: [current liabilities, total current liabilities, short-term liabilities, short-term obligations,
    liabilities due within a year]
  liabilities: [total liabilities, liabilities, overall liabilities]
  retained_earnings: [retained earnings, retained profits, accumulated earnings, reinvested earnings,
    accumulated deficit]
  noncontrolling_interests: [noncontrolling interests, minority interest, non-controlling interests, NCI,
    equity attributable to noncontrolling interests]
  equity: [shareholders' equity, stockholders' equity, total stockholders' equity, book value of equity,
    shareholders' funds, net worth, owners' equity]
  liabilities_and_equity: [total liabilities and equity, total liabilities and stockholders' equity,
    total equity and liabilities, total liabilities & shareholders' equity]
  operating_cash_flow: [operating cash flow, cash from operations, net cash provided by operating activities,
    cash flow from operations, OCF, CFO, cash generated by operating activities]
  investing_cash_flow: [investing cash flow, net cash used in investing activities, cash flow from investing, CFI,
    net cash from investing activities]
  financing_cash_flow: [financing cash flow, net cash used in financing activities, cash flow from financing, CFF,
    net cash provided by financing activities]
  depreciation_amortization: [depreciation and amortization, D&A, depreciation & amortisation, D&A expense,
    "depreciation, depletion and amortization", DD&A]
  depreciation: [depreciation, depreciation expense, depreciation charge, depreciation of fixed assets]
  amortization: [amortization, amortization of intangibles, amortization expense, amortisation of intangible assets,
    intangible amortization]
  stock_compensation: [stock-based compensation, SBC, share-based compensation expense, stock comp,
    share-based payments, equity compensation]
  capex: [capex, capital expenditures, capital spending, purchases of property and equipment, additions to PP&E,
    capital outlays, spending on fixed assets]
  acquisitions: [acquisitions, cash paid for acquisitions, acquisitions net of cash acquired, M&A spend,
    business acquisitions, spending on acquisitions]
  dividends_paid: [dividends paid, cash dividends, dividend payments, dividends, cash dividends paid to shareholders]
  buybacks: [share repurchases, buybacks, stock buybacks, repurchases of common stock, treasury stock purchases,
    purchases of own shares]
  debt_issued: [proceeds from debt, debt issued, proceeds from borrowings, new borrowings,
    proceeds from issuance of long-term debt, debt issuance]
  debt_repaid: [debt repayments, repayments of debt, debt repaid, repayment of borrowings, debt paydown,
    payments of long-term debt]
  interest_paid: [interest paid, cash paid for interest, cash interest, interest payments]
  taxes_paid: [income taxes paid, cash taxes, cash paid for income taxes, tax payments, taxes paid]
  gross_margin: [gross margin, gross profit margin, gross margin percentage, GM%, gross margin rate]
  operating_margin: [operating margin, operating profit margin, EBIT margin, operating income margin, op margin]
  pretax_margin: [pretax margin, pre-tax profit margin, EBT margin, profit before tax margin]
  net_margin: [net margin, net profit margin, profit margin, net income margin, return on sales, bottom-line margin]
  ebitda: [EBITDA, "earnings before interest, taxes, depreciation and amortization", ebitda, unadjusted EBITDA]
  ebitda_margin: [EBITDA margin, EBITDA % margin, ebitda margin, unadjusted EBITDA margin]
  research_intensity: [R&D intensity, research intensity, research and development intensity, R&D intensity ratio]
  tax_rate: [effective tax rate, ETR, tax rate, effective income tax rate]
  roa: [return on assets, ROA, return on average assets, return on total assets, ROAA]
  roe: [return on equity, ROE, return on shareholders' equity, return on average equity, return on stockholders' equity]
  nopat: [NOPAT, net operating profit after tax, after-tax operating profit, tax-effected EBIT]
  invested_capital: [invested capital, total invested capital, capital invested]
  roic: [return on invested capital, ROIC, return on average invested capital, after-tax return on invested capital]
  capital_employed: [capital employed, total capital employed, employed capital]
  roce: [return on capital employed, ROCE, return on employed capital]
  working_capital: [working capital, net working capital, NWC, net current assets]
  current_ratio: [current ratio, working capital ratio, current liquidity ratio]
  quick_ratio: [quick ratio, acid-test ratio, acid test, quick assets ratio]
  cash_ratio: [cash ratio, cash liquidity ratio, absolute liquidity ratio]
  operating_cash_flow_ratio: [operating cash flow ratio, OCF ratio, cash flow from operations ratio, CFO ratio]
  total_equity: [total equity, total equity including noncontrolling interests, equity including minority interests,
    group equity]
  total_debt: [total debt, gross debt, total borrowings, debt, interest-bearing debt, debt load]
  net_debt: [net debt, net borrowings, net financial debt, net debt position, net indebtedness]
  debt_to_equity: [debt-to-equity ratio, debt to equity, D/E, gearing, D/E ratio, gearing ratio]
  debt_to_assets: [debt-to-assets ratio, debt ratio, debt to assets, debt-to-asset ratio]
  net_debt_to_ebitda: [net debt to EBITDA, net debt-to-EBITDA ratio, net leverage, net leverage ratio,
    net debt to EBITDA multiple]
  equity_ratio: [equity ratio, shareholder equity ratio, proprietary ratio]
  equity_multiplier: [equity multiplier, financial leverage ratio, financial leverage, DuPont leverage multiplier]
  interest_coverage: [interest coverage, interest coverage ratio, times interest earned, interest cover, TIE ratio]
  asset_turnover: [asset turnover, total asset turnover, asset turnover ratio, asset turns]
  fixed_asset_turnover: [fixed asset turnover, fixed asset turnover ratio, PP&E turnover, fixed-asset turns]
  inventory_turnover: [inventory turnover, inventory turns, stock turnover, inventory turnover ratio, stock turn]
  receivables_turnover: [receivables turnover, accounts receivable turnover, AR turnover, debtors turnover ratio,
    receivable turns]
  payables_turnover: [payables turnover, accounts payable turnover, AP turnover, creditors turnover ratio]
  dso: [days sales outstanding, DSO, receivable days, debtor days, average collection period, days sales in receivables]
  dio: [days inventory outstanding, DIO, inventory days, days sales of inventory, stock days, days in inventory, DSI]
  dpo: [days payable outstanding, DPO, payable days, creditor days, days of payables]
  cash_conversion_cycle: [cash conversion cycle, CCC, cash cycle, cash-to-cash cycle, net operating cycle]
  free_cash_flow: [free cash flow, FCF, free cashflow, free cash generation]
  fcf_margin: [free cash flow margin, FCF margin, free cashflow margin]
  cash_conversion: [cash conversion, cash conversion ratio, cash conversion rate]
  capex_intensity: [capex intensity, capital intensity, capital expenditure intensity, capital intensity ratio]
  payout_ratio: [dividend payout ratio, payout ratio, dividend payout rate]
  retention_ratio: [retention ratio, plowback ratio, earnings retention ratio, ploughback ratio,
    earnings retention rate]
  revenue_per_share: [revenue per share, sales per share, revenue per diluted share, turnover per share]
  fcf_per_share: [free cash flow per share, FCF per share, FCF/share, free cash flow per diluted share]
  book_value_per_share: [book value per share, BVPS, book value per diluted share, equity per share,
    net asset value per share]

rows: [Membership fees, Accrued warranty, Deferred income taxes, Income taxes payable, Income taxes receivable,
  Dividends payable, Accrued interest, Restricted cash, Operating lease liabilities,
  Operating lease right-of-use assets, Finance lease obligations, Additional paid-in capital, "Treasury stock, at cost",
  Accumulated other comprehensive loss, Accumulated depreciation, Construction in progress, Land and improvements,
  Leasehold improvements, Raw materials, Work in process, Finished goods, LIFO reserve, Allowance for doubtful accounts,
  Contract assets, Customer deposits, Gift card liability, Sales returns reserve, Assets held for sale,
  Liabilities held for sale, Other current assets, Other long-term liabilities, Other non-current assets,
  Equity method investments, Equity in earnings of affiliates, Goodwill impairment, Asset impairment charges,
  Inventory write-downs, Gain on sale of assets, Loss on extinguishment of debt, Debt issuance costs,
  Unamortized debt discount, Amortization of debt discount, Capitalized interest, Capitalized software,
  "Other income, net", Foreign exchange losses, Foreign currency translation adjustments,
  Income from discontinued operations, Preferred stock dividends, Dividends received,
  Distributions to noncontrolling interests, Proceeds from stock option exercises, Proceeds from sale of equipment,
  Proceeds from divestitures, Purchases of investments, Maturities of investments, Effect of exchange rates on cash,
  Taxes withheld on vested awards, Unrecognized tax benefits, Valuation allowance, Net operating loss carryforwards,
  Research tax credits, Excise taxes, Taxes other than income, Pension obligations, Fair value of plan assets,
  Service cost, Employer contributions, Accrued payroll taxes, Deferred compensation, Self-insurance reserves,
  Litigation settlements, Environmental liabilities, Asset retirement obligations, Accretion expense,
  Contingent consideration, Derivative liabilities, Unrealized gains on cash flow hedges, Provision for credit losses,
  Allowance for loan losses, Loans held for investment, Net charge-offs, Noninterest-bearing deposits,
  Federal funds purchased, Mortgage servicing rights, Trading account assets, Service charges on deposit accounts,
  Investment banking fees, Net premiums earned, Unearned premiums, Reinsurance recoverables,
  Deferred policy acquisition costs, Losses and loss adjustment expenses, Policyholder account balances,
  Separate account assets, Medical claims payable, Aircraft fuel, Landing fees, Air traffic liability,
  "Maintenance, materials and repairs", Purchased transportation, Purchased power, Regulatory assets,
  Nuclear decommissioning trust, Exploration expenses, Dry hole costs, Production taxes, Tenant reimbursements,
  Straight-line rent receivable, Real estate taxes, Franchise royalties, Pre-opening costs, Occupancy costs,
  Food and packaging, Vendor allowances, Shipping and handling, Sales commissions, Deferred contract costs,
  Traffic acquisition costs, Content liabilities, Spectrum licenses, Customer relationships, Milestone payments,
  Accrued rebates, Government grants, Professional fees, Variable lease cost, Sublease income, Merger integration costs,
  Cash surrender value of life insurance]

measures: [headcount, churn rate, number of employees, order backlog, store count, same-store sales growth,
  monthly active users, daily active users, subscriber count, average revenue per user, customer acquisition cost,
  customer lifetime value, net promoter score, employee turnover, market share, market capitalization, share price,
  enterprise value, P/E ratio, dividend yield, stock beta, total shareholder return, book-to-bill ratio,
  annual recurring revenue, net revenue retention, gross merchandise volume, bookings, average order value,
  average selling price, units shipped, vehicle deliveries, load factor, available seat miles, fleet size,
  occupancy rate, average daily room rate, RevPAR, selling square footage, sales per square foot, foot traffic,
  proved reserves, barrels produced per day, rig count, installed capacity, capacity utilization,
  greenhouse gas emissions, water consumption, lost-time injury rate, number of patents, number of holders of record,
  CEO pay ratio, median employee pay, board size, assets under management, CET1 ratio, combined ratio,
  number of branches, renewal rate, website conversion rate, app downloads, on-time delivery rate, hospital admissions,
  homes closed, tonnes mined, ore grade, weighted average cost of capital, short interest, analyst price target,
  revenue per employee, number of suppliers]

parts: [americas, europe, asia pacific, north america, latin america, emea, greater china, japan, india, canada, mexico,
  brazil, germany, france, united kingdom, united states, australia, middle east, africa, nordics, south korea,
  southeast asia, western europe, iberia, gulf coast, midwest, international, domestic, emerging markets, permian basin,
  cloud, cloud services, software, hardware, subscriptions, licensing, consulting, managed services, data center,
  networking, cybersecurity, storage, semiconductors, gaming, wearables, smartphones, tablets, printers, wireless,
  broadband, streaming, studios, theme parks, publishing, digital media, retail, wholesale, e-commerce, grocery,
  pharmacy, apparel, footwear, home furnishings, beauty, personal care, pet food, snacks, beverages, frozen foods,
  dairy, spirits, foodservice, franchised restaurants, hotels, cruises, passenger, cargo, freight, logistics,
  intermodal, aerospace, defense, space systems, automotive, trucks, aftermarket, power tools, industrial automation,
  building products, packaging, coatings, specialty chemicals, crop protection, upstream, downstream, midstream,
  refining, natural gas, renewables, electric utility, copper, iron ore, oncology, vaccines, diagnostics,
  medical devices, animal health, generics, consumer banking, commercial lending, wealth management, capital markets,
  credit cards, life insurance, reinsurance, real estate, homebuilding, small business, public sector, enterprise]

companies: [Veltrane, Orvexa, Quillmarsh, Brindlecote, Zentavo, Halvorix, Nuvanta Labs, Korvell, Tessaline, Umbrix,
  Pellucor, Drayvik, Yarrowtech, Ismera, Fenwhistle, Oxmarrow Foods, Calderune Energy, Trevanna Health,
  Bluethorn Logistics, Marrowgate Bancorp, Sorvane Pharma, Ketterlane Motors, Jundara Mining, Wexmoor Retail,
  Altivane Airways, Pinequay Hotels, Lumivar Systems, Graniteloom Industries, Corvessa Group, Dunmarrow plc,
  Ebbrook Utilities, Farrowline Freight, Hexalume Inc., Ivorna Beauty, Junipex Software, Kelpstone Marine,
  Mistlewick Brands, Norvique SA, Ostrelle AG, Plumvale Dairy, Quorvik Semiconductor, Ravenmoss Media,
  Saltfern Insurance, Tindervale Corp., Vantorre Holdings, Copper Wren Outfitters, North Ashkel Steel,
  Three Herons Brewing, Red Tamarisk Resources, Silver Quoll Networks, Lake Orrowen Paper, Blue Vetch Therapeutics,
  Ardwyn Precision Tools, Belcaster Realty Trust, Cindermere Water Company, Elmquist-Tarn Chemicals, Gorse & Thimble,
  QVRX Technologies, Wyndharrow Financial Group, Zephrona Telecom Ltd]

before: [I have the filing open in another tab., Quick one for you., Sorry to bother you again.,
  My manager just pinged me about this., I'm new to reading company reports., You are a careful research assistant.,
  Imagine you are sitting on the audit committee., This is for a class assignment.,
  I'm putting together a slide for the board., Hello there., "Good morning!", Hope your day is going well.,
  I teach an evening course for small business owners., We are screening a few possible suppliers.,
  My uncle left me some shares and I'm trying to understand them., The PDF is far too long for me to read on my phone.,
  I'm fact-checking an article before it goes to print., Our investment club meets in the library basement.,
  There's one empty cell left in my spreadsheet., Pretend you are tutoring a first-time investor.,
  You work on the research desk of a pension fund., I have a job interview with this company coming up.,
  "A colleague and I disagree, and lunch is riding on it.", "English is not my first language, sorry for mistakes.",
  I am student and this topic is new for me., The document is attached., "Okay, moving on.", "Thanks, that helped.",
  Here comes the next item on my checklist., The client is waiting on the other line.,
  I'm drafting a memo for the partners., Our data vendor's feed is down again.,
  I don't trust the number on the finance portal., You are an examiner preparing a marking scheme.,
  Assume the role of a forensic accountant., The following concerns a publicly listed issuer.,
  This request forms part of a routine supervisory review., "For context, I run a two-person advisory shop.",
  I'm recording a podcast episode on this industry., My thesis supervisor wants everything traced to a primary source.,
  We compete with them in a couple of markets., "I used to work there, so I'm curious.",
  The intern who built this model has left., I spilled coffee on my printout., "Long day, and my eyes are giving up.",
  I'm on a train with a terrible connection., This may be a silly question.,
  "Bear with me, I'm an engineer by training.", The union's bargaining team has asked me to do some homework.,
  You're the analyst and I'm the impatient portfolio manager., Picture yourself briefing a new director.,
  We're refreshing the peer comparison deck., I'm writing a case study for business school.,
  Our procurement team is doing vendor checks., The scanned copy I have is barely legible., Just tidying up my notes.,
  "hey, me again", ok so im a bit lost in this report, "Right, back to the filing.",
  One more and then I'll leave you alone., I volunteer as treasurer for a small endowment.,
  Compliance wants a second pair of eyes on this., You have been given the company's published accounts.,
  Candidates may use a calculator., This question carries four marks., The committee papers are nearly finished.,
  I'm building a dashboard for our leadership team., A reader wrote in about this company.,
  My study group got three different answers., We are in the early stages of due diligence.,
  "As you know, I cover this sector for a boutique broker.", You are a patient librarian at a business school.,
  I only skimmed the front section of the report., The stock came up at a family dinner.,
  I'm retired and manage my own savings., Our town is negotiating with this firm over a new site.,
  I've been asked to cover for a sick teammate., "Dear colleague, I hope this message finds you well.",
  "Further to our call, there is one open point.", I like to check things myself before I repeat them.,
  "No trick here, just curiosity.", The search function in my viewer doesn't work.,
  I'm translating an investor presentation into Portuguese., Suppose you have just joined a rating agency.,
  Someone on a forum made a claim that sounded off., Let's say you're a loan officer at a regional bank.,
  This goes into an appendix nobody will read., "Everyone keeps talking about revenue, but I like to dig around.",
  I already have the net income figure., The press release was all about adjusted EBITDA.,
  My boss is obsessed with free cash flow., We covered depreciation in class and I barely survived.,
  You are a credit analyst who worries about debt for a living., I usually buy stocks for the dividends.,
  The headlines focused on buybacks and little else., I've finished the inventory section of my model.,
  "Goodwill always confuses me, but that's a topic for another day.",
  A teammate is handling the tax rate and interest expense., Margins across this industry are famously thin.,
  My old professor used to say that cash is king., I spent all morning reconciling accounts payable at my own job.,
  The earnings call was mostly chatter about capex., You are a value investor who distrusts EPS headlines.,
  Our bank's template has separate tabs for liquidity and leverage.,
  "I come from sales, so accounting is a foreign language to me.",
  There has been a lot of noise in the news about restructuring., The working capital schedule is already signed off.,
  People online keep arguing about stock-based compensation., I work in R&D and rarely look at financials.,
  Our fund normally screens on return on equity., The chairman's letter goes on and on about profitable growth.,
  Act as a treasury specialist with a background in receivables financing.,
  I finally understand the difference between assets and liabilities.,
  "My last chart, the one on gross margin, went down well.", Valuation multiples can wait until later.,
  We've been burned before by firms that overpaid for acquisitions.,
  The lenders have their own view on interest coverage., I'm a private equity associate with too many tabs open.,
  Somebody else is writing the part on operating expenses., Our textbook has just moved on from the current ratio.,
  Rising interest rates have made my clients nervous., "I run a bakery, so cost of goods is the only term I know well.",
  You are an auditor who has just come back from a stock count.,
  The broker note I read dwelt on operating leverage and pricing power.,
  I've had enough of deferred revenue for one lifetime., Management likes to boast about its strong balance sheet.,
  My background is in advertising rather than finance., The cash flow statement is my favourite part of any report.,
  Retained earnings came up on my last quiz and I got it wrong.,
  Short sellers have been grumbling about earnings quality.]

after: ["Just the number, please.", "Thanks in advance!", Round to two decimal places., One decimal place is enough.,
  Keep it brief., No explanation needed., Show your working., Please cite the page.,
  Tell me where in the filing you found it., Use only the attached document., Don't rely on outside sources.,
  I need it in the next five minutes., No rush on this., "It's urgent, sorry.", My meeting is about to start.,
  Include the unit in your answer., Put any negative in parentheses., Use a minus sign if it is negative.,
  Give any money amounts in millions., State dollar amounts in billions where that makes sense.,
  Leave out the thousands separators., Plain text is fine., A single line will do.,
  I'll paste the answer straight into a spreadsheet., Please don't guess., "If the filing doesn't say, tell me so.",
  Double-check it before you reply., Accuracy matters more than speed.,
  Base your answer on the primary financial statements., Use whichever statement is relevant.,
  Refer to the consolidated statements., The notes may help if the statements don't show it.,
  Look at the income statement and the balance sheet as needed.,
  "The cash flow statement is there too, should you need it.", Start with the P&L and look elsewhere if you must.,
  You may consult the statement of financial position., Go by the tables rather than the chairman's letter.,
  Stick to the audited figures where there are any., "Take it from the report itself, not a press summary.",
  Answer as you would to a busy executive., Skip the disclaimers., I'm not after investment advice., Cheers.,
  Much appreciated., thx, pls be quick, Thank you very much for your kind help., Sorry if it is obvious question.,
  Kindly respond at your earliest convenience., Your assistance in this matter is appreciated.,
  Marks are awarded for method., State your final answer clearly., Do not round intermediate steps.,
  Three significant figures will be plenty., Keep the reporting currency., Don't convert anything to euros.,
  Put the result in bold., Lead with the answer., Spare me the jargon.,
  "It's going in a footnote, so it has to be right.", I'll check it against my own figure afterwards.,
  That's the last thing I need., My editor will ask for the source., Quote the row labels you relied on.,
  Write it so that a beginner can follow., "No charts, please.", I'll handle the commentary on margins myself.,
  We can talk about debt some other time., Don't bother with a lecture on revenue recognition.,
  I don't need your view on the share price., Someone else is covering the dividend story.,
  Leave the EBITDA debate to the bankers., Ignore whatever analysts were forecasting for earnings.,
  The cash flow forecast is a separate job., After this I'll move on to the tax section.,
  No need to define terms like assets or equity for me., It feeds into a wider review of liquidity and profitability.,
  My valuation model is stuck until I have it., The credit committee is waiting on this one.,
  Treat the financial statements as your only source.]
