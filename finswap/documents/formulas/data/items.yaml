# The standard line items. docs/figures.md describes each key, and how a pattern is written.
# `tags` and `labels` are in order of preference. A label also serves as a way to ask for the item.

# The income statement
revenue:
  title: revenue
  better: higher
  statement: income
  tags: [Revenues, RevenueFromContractWithCustomerExcludingAssessedTax, RevenueFromContractWithCustomerIncludingAssessedTax,
    RevenuesNetOfInterestExpense, SalesRevenueNet, Revenue]
  labels:
    - total revenues and other income
    - total (net) (operating) revenue|sales|turnover
    - total revenue net of interest expense
    - (total) (net) sales and (other) (operating) revenue
    - (net) (operating) revenue|sales|turnover
    - (total) revenue from operations
    - (total) revenue from contracts with customers
    - revenue|sales net
  not_asked: [total (net) (operating) revenue|sales|turnover, (net) (operating) revenue|sales|turnover]
  asked: [(total) (net) (operating) revenue|turnover, sales turnover, top line (revenue|sales), topline, rev, sales revenue]
  vague: [sell|sold]
net_sales:
  title: net sales
  better: higher
  statement: income
  labels: [total (net) sales, net sales]  # a row that is only "Sales" may be one kind of revenue
  asked: [sales]
  otherwise: revenue
cogs:
  title: cost of revenue
  statement: income
  sign: positive
  tags: [CostOfRevenue, CostOfGoodsAndServicesSold, CostOfGoodsSold, CostOfSales]
  labels:
    - total cost of revenue|sales
    - (total) cost of (net) revenue|sales
    - (total) cost of goods|products|merchandise|services (and) (services) (sold)
    - merchandise costs
    - total cost
  split: ["cost of * goods|products|services|equipment|merchandise|software|hardware|licenses|subscriptions *"]
  not_asked: [total cost]
  asked: [cogs|cos, cost of rev, direct costs, cost of the goods|products ... sold]
gross_profit:
  title: gross profit
  better: higher
  statement: income
  sign: profit
  tags: [GrossProfit]
  labels: [(total) gross profit|income|loss, (total) gross margin]
  asked: [gross margin (in) dollars]
  otherwise: revenue - cogs
research:
  title: research and development
  statement: income
  sign: positive
  notes: true
  tags: [ResearchAndDevelopmentExpense, ResearchAndDevelopmentExpenseExcludingAcquiredInProcessCost]
  labels:
    - (total) research (and) development (and) (related|engineering) (expense|cost) (net)
    - r and d (expense|cost)
    - technology|product (and) development (expense|cost)
    - research development and related|engineering (expense|cost)
  asked: [research (expense|cost)]
selling:
  title: selling and marketing
  statement: income
  sign: positive
  tags: [SellingAndMarketingExpense, MarketingExpense]
  labels: [sales|selling and marketing|distribution (expense|cost), marketing (and) (sales) (expense|cost), selling|distribution expense|cost]
  asked: [s and m]
administrative:
  title: general and administrative expenses
  statement: income
  sign: positive
  tags: [GeneralAndAdministrativeExpense, AdministrativeExpense]
  labels: [general and administrative (expense|cost), administrative|administration expense|cost]
  asked: [g and a (expense|cost)]
sga:
  title: selling, general and administrative expenses
  statement: income
  sign: positive
  tags: [SellingGeneralAndAdministrativeExpense]
  labels: [(total) selling|marketing (general|informational) (and) administrative|admin (expense|cost), selling administrative and general (expense)]
  asked: [sg and a (expense|cost|overhead), sga, overhead (cost|expense), selling general and admin (cost|expense)]
  otherwise: selling + administrative
advertising:
  title: advertising
  statement: income
  sign: positive
  notes: true
  tags: [AdvertisingExpense]
  labels: [advertising expense|cost]
staff_costs:
  title: staff costs
  statement: income
  sign: positive
  tags: [LaborAndRelatedExpense, EmployeeBenefitsExpense]
  labels: [staff|personnel|employee (benefits) cost|expense, compensation|salaries|wages and benefits|wages|salaries]
  asked: [payroll]
restructuring:
  title: restructuring charges
  statement: income
  tags: [RestructuringCharges]
  labels: [restructuring (and) (related|other) (charge|cost|expense)]
operating_expenses:
  title: operating expenses
  statement: income
  sign: positive
  tags: [OperatingExpenses]
  labels: [total operating expenses|costs, operating expenses]
  asked: [opex, operating costs]
total_costs:
  title: total costs and expenses
  statement: income
  sign: positive
  tags: [CostsAndExpenses]
  labels: [total (operating) costs and (other) expenses|deductions, total expenses]
operating_income:
  title: operating income
  better: higher
  statement: income
  sign: profit
  tags: [OperatingIncomeLoss, ProfitLossFromOperatingActivities]
  labels:
    - (total) operating income|profit|earnings|loss|result
    - (total) income|profit|earnings|loss|result from operations
    - profit|result from operating activities
    - ebit
  asked: [op income|profit, earnings|profit before interest and tax, profit|income|earn|earned ... from ... operations]
interest_expense:
  title: interest expense
  statement: income
  sign: positive
  notes: true
  tags: [InterestExpense, InterestExpenseNonoperating, InterestAndDebtExpense, InterestExpenseOperating, InterestExpenseDebt, FinanceCosts]
  labels: [total interest expense, interest (and) (debt) expense, finance cost|expense, interest payable (and) (similar) (charge|expense), interest expense net]
  asked: [interest|int (.) cost|charge|bill|expense|exp, interest, borrowing costs]
interest_income:
  title: interest income
  statement: income
  notes: true
  tags: [InvestmentIncomeInterest, InterestAndDividendIncomeOperating, FinanceIncome]
  labels: [total interest income, interest|finance income, interest receivable (and) (similar) (income)]
net_interest_income:
  title: net interest income
  better: higher
  statement: income
  tags: [InterestIncomeExpenseNet]
  labels: [net interest income]
pretax_income:
  title: income before tax
  better: higher
  statement: income
  sign: profit
  tags: [IncomeLossFromContinuingOperationsBeforeIncomeTaxesExtraordinaryItemsNoncontrollingInterest,
    IncomeLossFromContinuingOperationsBeforeIncomeTaxesMinorityInterestAndIncomeLossFromEquityMethodInvestments, ProfitLossBeforeTax]
  labels: ["(net) income|earnings|profit|loss * before * tax|taxation *", pretax income|profit|earnings|loss]
  unless: [interest and tax, interest tax, exceptional, comprehensive, discontinued]
  asked:
    - (net) income|earnings|profit|loss before (provision) (for) (income) tax|taxation
    - earn|earned|make|made|profit ... before ... (income) tax
    - profit|loss on ordinary activities before tax|taxation
    - pre|before tax income|profit|earnings|loss
    - ebt|pbt
income_tax:
  title: income tax expense
  statement: income
  sign: tax
  tags: [IncomeTaxExpenseBenefit, IncomeTaxExpenseContinuingOperations]
  labels:
    - (total) provision|benefit (for|from) (provision|benefit) (for|from) (income) tax (on) (income)
    - (total) (income) tax|taxation (expense|provision|benefit|charge|credit) (expense|provision|benefit)
    - (income) tax (expense) on|from (continuing) income|earnings|profit|loss|operations (on) (ordinary) (activities)
  asked: [(income) tax bill]
continuing_income:
  title: income from continuing operations
  better: higher
  statement: income
  sign: profit
  tags: [IncomeLossFromContinuingOperations, IncomeLossFromContinuingOperationsIncludingPortionAttributableToNoncontrollingInterest]
  labels: [(net) income|earnings|profit|loss from continuing operations]
  asked: [(net) income|earnings|profit|loss from continuing ops]
net_income:
  title: net income
  better: higher
  statement: income
  also: [cash_flow]
  sign: profit
  tags: [NetIncomeLoss, ProfitLossAttributableToOwnersOfParent]
  labels:
    - "(consolidated) net income|earnings|profit|loss attributable to *"
    - "profit|loss (for) (the) (financial) (year|period) attributable to *"
    - attributable to owners|shareholders|equity *
    - (consolidated) net income|earnings|profit|loss|result (for) (the) (year|period)
    - profit|loss for the (financial) year|period|quarter
    - profit|loss after tax|taxation
  unless: [noncontrolling, non controlling, minority, participating, per share, per common share, preferred, redeemable]
  asked:
    - (net) income|earnings|profit|loss attributable|available to (the) (firm) (its) (common|ordinary) shareholders|stockholders|shareowners|owners|parent|firm
    - bottom line (profit|earnings|income)
    - (net) profit|earnings|income|earn|earned|make|made|keep|kept ... after ... tax|everything|expenses|costs (and) (tax)
    - after tax profit|earnings|income
    - profit|earnings|pat
  vague: [earn|earned|lose|lost|income]
  otherwise: group_income
group_income:
  title: net income including noncontrolling interests
  better: higher
  statement: income
  also: [cash_flow]
  sign: profit
  tags: [ProfitLoss]
  labels: ["net income|earnings|profit|loss including|before (allocation) (to) noncontrolling|minority interests", consolidated net income|earnings|loss]
comprehensive_income:
  title: comprehensive income
  better: higher
  statement: comprehensive
  also: [income]
  sign: profit
  tags: [ComprehensiveIncomeNetOfTax]
  labels: ["(total) comprehensive income|loss attributable to *", (total) comprehensive income|loss (for) (the) (year|period)]
  unless: [noncontrolling, non controlling, minority]
eps_diluted:
  title: diluted earnings per share
  better: higher
  statement: income
  unit: per_share
  sign: profit
  tags: [EarningsPerShareDiluted, EarningsPerShareBasicAndDiluted, DilutedEarningsLossPerShare]
  labels:
    - "* diluted|dilution * net * per * share *"
    - "* diluted|dilution * per * share *"
    - "* per * share * diluted|dilution *"
    - "* per diluted * share *"
    - (basic) (and) diluted (eps)
    - eps diluted
    - (net) income|earnings|profit|loss per (common|ordinary) share
    - eps
  unless: &not_eps [continuing, discontinued, dividend, adjusted, non gaap, class b, class c, weighted, used]
  not_under: *not_eps
  asked:
    - (fully) diluted (net) (income|earnings|profit|loss) per (common) share (earnings|profit)
    - (fully) diluted eps|earnings
    - (net) income|earnings|profit|loss|earn|earned|make|made ... per|each (fully) diluted (common) share
    - eps ... diluted|dilution
    - (net) income|earnings|profit|loss|earn|earned ... per share ... diluted|dilution
    - per share earnings|profit ... (assuming) diluted|dilution
    - diluted ... eps
    - earn|earned ... per share
eps_basic:
  title: basic earnings per share
  better: higher
  statement: income
  unit: per_share
  sign: profit
  tags: [EarningsPerShareBasic, EarningsPerShareBasicAndDiluted, BasicEarningsLossPerShare]
  labels:
    - "* basic * net * per * share *"
    - "* basic * per * share *"
    - "* per * share * basic *"
    - "* per basic * share *"
    - basic (and) (diluted) (eps)
    - eps basic
    - (net) income|earnings|profit|loss per (common|ordinary) share
  unless: *not_eps
  not_under: *not_eps
  asked:
    - basic|undiluted (net) (income|earnings|profit|loss) per (common) share (earnings|profit)
    - basic|undiluted eps|earnings
    - (net) income|earnings|profit|loss|earn|earned|make|made ... per|each basic (common) share
    - eps ... basic|undiluted
    - (net) income|earnings|profit|loss|earn|earned ... per share ... basic|undiluted
    - eps|share ... before dilution
    - per share earnings|profit ... basic
    - basic ... eps
diluted_shares:
  title: diluted weighted-average shares
  statement: income
  unit: shares
  notes: true
  tags: [WeightedAverageNumberOfDilutedSharesOutstanding, WeightedAverageNumberOfShareOutstandingBasicAndDiluted]
  labels: ["* shares * including dilutive *", "* shares * diluted|dilution *", "* diluted * shares *", diluted]
  unless: [class b, class c, effect of, antidilutive, anti dilutive]
  asked:
    - (weighted|wtd) (average|avg) (number) (of) (fully) diluted (weighted) (average|avg) (number) (of) (common) shares (count|outstanding)
    - (weighted|wtd) (average|avg) (number) (of) (common) shares (count|outstanding) ... diluted|dilution (eps)
    - weighted average (number) (of) shares (outstanding)
basic_shares:
  title: basic weighted-average shares
  statement: income
  unit: shares
  notes: true
  tags: [WeightedAverageNumberOfSharesOutstandingBasic, WeightedAverageNumberOfShareOutstandingBasicAndDiluted]
  labels: ["* shares * basic *", "* basic * shares *", basic, "* average * shares outstanding"]
  unless: [class b, class c, dilution, dilutive]
  asked:
    - (weighted|wtd) (average|avg) (number) (of) basic (weighted) (average|avg) (number) (of) (common) shares (count|outstanding)
    - (weighted|wtd) (average|avg) (number) (of) (common) shares (count|outstanding) ... basic (eps)
dividends_per_share:
  title: dividends per share
  statement: income
  also: [equity]
  unit: per_share
  sign: positive
  notes: true
  tags: [CommonStockDividendsPerShareDeclared, CommonStockDividendsPerShareCashPaid]
  labels: ["(cash) dividends * per * share *"]
  unless: [preferred]
  asked: [dps, (cash) dividends ... per (common) share, per share dividend]

# The balance sheet
cash:
  title: cash and cash equivalents
  better: higher
  statement: balance
  tags: [CashAndCashEquivalentsAtCarryingValue, Cash, CashAndCashEquivalents]
  labels: [(total) cash and (cash) equivalents, cash at bank (and) (in|on) (hand), cash and bank balances, cash]
  asked: [cash on hand, cash (cash) equivalents, cash pile|position|balance]
short_term_investments:
  title: short-term investments
  statement: balance
  tags: [ShortTermInvestments, MarketableSecuritiesCurrent, AvailableForSaleSecuritiesDebtSecuritiesCurrent, OtherShortTermInvestments]
  labels: [short term (and) (other) investments, (current|short) (term) marketable securities (current), current investments]
  not_asked: [(current|short) (term) marketable securities (current)]  # a filing may print both rows
  asked: [current|short (term) marketable securities]
  vague: [marketable securities]
  not_under: &not_current [non current, noncurrent, long term]
receivables:
  title: accounts receivable
  statement: balance
  tags: [AccountsReceivableNetCurrent, ReceivablesNetCurrent, AccountsNotesAndLoansReceivableNetCurrent, TradeAndOtherCurrentReceivables]
  labels:
    - (trade) accounts receivable (trade) net
    - (net) (trade) (accounts) receivable (trade) (net) (and) (other)
    - (trade) notes|accounts and notes|accounts receivable (trade) (net)
    - trade (and) (other) debtors|receivables
    - debtors
  not_under: *not_current
  asked: [ar, a / r, customers ... owe|owed, owed|due ... by|from ... customers]
inventory:
  title: inventory
  statement: balance
  tags: [InventoryNet, InventoryNetOfAllowancesCustomerAdvancesAndProgressBillings, Inventories]
  labels: [total inventories (net), (net) (merchandise) inventories (net), stocks]
  split: ["raw materials *", "work in process|progress *", "finished goods|products *"]
  not_asked: [stocks]
prepaid:
  title: prepaid expenses
  statement: balance
  tags: [PrepaidExpenseCurrent]
  labels: [prepaid expenses, prepaids|prepayments]
current_assets:
  title: current assets
  statement: balance
  tags: [AssetsCurrent, CurrentAssets]
  labels: [total current assets, current assets (total)]
  asked: [short term assets]
ppe:
  title: property, plant and equipment, net
  statement: balance
  tags: [PropertyPlantAndEquipmentNet, PropertyPlantAndEquipmentAndFinanceLeaseRightOfUseAssetAfterAccumulatedDepreciationAndAmortization,
    PropertyPlantAndEquipment]
  labels:
    - (total) property (plant) (and) equipment (and) (technology|software) net
    - (total) net property (plant) (and) (equipment)
    - (total) plant|premises (property) and equipment net
    - properties net
    - (total) property (plant) (and) equipment
    - (net) tangible (fixed) assets
  unless: [gross, at cost]
  asked: [(net) pp and e (net), (net) ppe|ppne (net), (net) fixed assets]
goodwill:
  title: goodwill
  statement: balance
  tags: [Goodwill]
  labels: [goodwill (net)]
intangibles:
  title: intangible assets
  statement: balance
  tags: [IntangibleAssetsNetExcludingGoodwill, IntangibleAssetsOtherThanGoodwill, FiniteLivedIntangibleAssetsNet]
  labels: [(identifiable|acquired) intangible assets (net), (other) intangibles|intangible (assets) (net)]
assets:
  title: total assets
  statement: balance
  tags: [Assets]
  labels: [total assets, assets (total)]
  asked: [asset base, balance sheet total]
payables:
  title: accounts payable
  statement: balance
  tags: [AccountsPayableCurrent, AccountsPayableTradeCurrent, TradeAndOtherCurrentPayables]
  labels: [(trade) accounts payable (trade), trade (and) (other) payables|creditors]
  asked: [payables|ap, a / p, owe|owed|due ... suppliers|vendors]
accrued:
  title: accrued liabilities
  statement: balance
  tags: [AccruedLiabilitiesCurrent]
  labels: [accrued liabilities|expenses (and) (other), accruals]
deferred_revenue:
  title: deferred revenue, current
  statement: balance
  tags: [ContractWithCustomerLiabilityCurrent, DeferredRevenueCurrent]
  labels: [(short) (term) deferred|unearned revenue|income, contract liabilities]
  not_under: *not_current
short_term_debt:
  title: short-term debt
  statement: balance
  tags: [DebtCurrent, ShortTermBorrowings, CommercialPaper, NotesAndLoansPayable]
  labels: ["short term debt|borrowings *", debt maturing|due within one year, loans|notes and notes|loans payable, commercial paper (and) (other) (short) (term) (debt|borrowings), current (liabilities) debt|borrowings]
  asked: [short term debt|borrowings]
current_long_term_debt:
  title: current portion of long-term debt
  statement: balance
  tags: [LongTermDebtCurrent, LongTermDebtAndCapitalLeaseObligationsCurrent]
  labels: ["current portion|maturities of (long) (term) debt|borrowings *", long term debt due within one year, current liabilities term debt]
  asked: [current portion|maturities of (long) (term) debt]
long_term_debt:
  title: long-term debt
  statement: balance
  tags: [LongTermDebtNoncurrent, LongTermDebtAndCapitalLeaseObligations, LongTermNotesPayable, LongtermBorrowings]
  labels:
    - long term debt|borrowings (net) (less|excluding|of) (the) (current) (portion|maturities)
    - non current liabilities (term) debt|borrowings
    - debt due after one year
    - noncurrent debt|borrowings
    - non current debt|borrowings
  not_under: [current liabilities]
  asked: [lt debt (noncurrent), long term debt noncurrent, non current long term debt, noncurrent long term debt, long term debt ... excluding ... current (portion|maturities)]
current_liabilities:
  title: current liabilities
  statement: balance
  sign: positive
  tags: [LiabilitiesCurrent, CurrentLiabilities]
  labels: [total current liabilities, current liabilities (total), creditors (amounts) (falling) due within one year]
  asked: [short term liabilities|obligations, liabilities|obligations|bills ... (fall|falling|coming|classed|classified) (as) due within (a|one) year]
liabilities:
  title: total liabilities
  statement: balance
  sign: positive
  tags: [Liabilities]
  labels: [total liabilities, liabilities (total)]
  otherwise: liabilities_and_equity - total_equity - optional(redeemable_equity)
redeemable_equity:
  title: redeemable equity
  statement: balance
  tags: [RedeemableNoncontrollingInterestEquityCarryingAmount, TemporaryEquityCarryingAmountAttributableToParent]
  labels: ["redeemable *", "* temporary|mezzanine equity *"]
retained_earnings:
  title: retained earnings
  better: higher
  statement: balance
  tags: [RetainedEarningsAccumulatedDeficit, RetainedEarnings]
  labels: [retained|reinvested|accumulated earnings|income|profits|deficit, earnings reinvested, profit and loss account|reserve]
noncontrolling_interests:
  title: noncontrolling interests
  statement: balance
  tags: [MinorityInterest, NoncontrollingInterests]
  labels: [(equity) (attributable) (to) noncontrolling|minority interests, (equity) (attributable) (to) non controlling interests]
equity:
  title: shareholders' equity
  better: higher
  statement: balance
  tags: [StockholdersEquity, EquityAttributableToOwnersOfParent]
  labels:
    - "total + shareholders|stockholders|shareowners equity|deficit|funds"
    - "(total) * equity attributable to *"
    - "(total) * share of equity"
    - (total) shareholders|stockholders|shareowners|owners equity|deficit|funds
  unless: [liabilities and, noncontrolling, non controlling, minority]
  asked: [(book) equity, book value of equity, net worth]
  vague: [book value]
  otherwise: total_equity - optional(noncontrolling_interests)
total_equity:
  title: total equity
  better: higher
  statement: balance
  tags: [StockholdersEquityIncludingPortionAttributableToNoncontrollingInterest, Equity]
  labels: [total equity|deficit, net assets]
  otherwise: equity + optional(noncontrolling_interests)
liabilities_and_equity:
  title: total liabilities and equity
  statement: balance
  tags: [LiabilitiesAndStockholdersEquity, EquityAndLiabilities]
  labels: ["total liabilities * and * equity|deficit", total equity and liabilities]
  otherwise: assets

# The cash flow statement
operating_cash_flow:
  title: cash from operating activities
  better: higher
  statement: cash_flow
  tags: [NetCashProvidedByUsedInOperatingActivities, CashFlowsFromUsedInOperatingActivities,
    NetCashProvidedByUsedInOperatingActivitiesContinuingOperations]
  labels: ["(total) net cash * operating activities", "(total) net cash * operations", "(total) cash * operating activities", "cash * from|by operations", operating cash flow]
  unless: &not_total [discontinued, adjustments, before, changes in]
  asked:
    - (net) operating cash (flow|inflow)
    - (net) cash (flow|inflow) ... operating activities
    - (net) cash (flow|inflow) ... operations|ops|operating
    - operations ... cash (flow)
    - operating activities ... cash (flow)
    - ocf|cashflow
investing_cash_flow:
  title: cash from investing activities
  statement: cash_flow
  tags: [NetCashProvidedByUsedInInvestingActivities, CashFlowsFromUsedInInvestingActivities,
    NetCashProvidedByUsedInInvestingActivitiesContinuingOperations]
  labels: ["(total) net cash * investing (activities)", "(total) cash * investing activities"]
  unless: *not_total
  asked: [(net) investing (activities) cash (flow), (net) cash (flow|inflow|outflow) ... investing (activities), investing (activities) ... cash (flow), cfi]
financing_cash_flow:
  title: cash from financing activities
  statement: cash_flow
  tags: [NetCashProvidedByUsedInFinancingActivities, CashFlowsFromUsedInFinancingActivities,
    NetCashProvidedByUsedInFinancingActivitiesContinuingOperations]
  labels: ["(total) net cash * financing (activities)", "(total) cash * financing activities"]
  unless: *not_total
  asked: [(net) financing (activities) cash (flow), (net) cash (flow|inflow|outflow) ... financing (activities), financing (activities) ... cash (flow), cff]
depreciation_amortization:
  title: depreciation and amortization
  statement: cash_flow
  also: [income]
  sign: positive
  tags: [DepreciationDepletionAndAmortization, DepreciationAndAmortization, DepreciationAmortizationAndAccretionNet, DepreciationAndAmortisationExpense]
  labels: ["depreciation (depletion) and amortization|depletion (expense)", "depreciation (depletion) (and) amortization *"]
  asked: [d and a (expense), da]
  otherwise: depreciation + optional(amortization)
depreciation:
  title: depreciation
  statement: cash_flow
  also: [income]
  sign: positive
  tags: [Depreciation]
  labels: [depreciation (expense|charge), "depreciation of *"]
amortization:
  title: amortization of intangibles
  statement: cash_flow
  also: [income]
  sign: positive
  tags: [AmortizationOfIntangibleAssets]
  labels: [amortization (expense|charge), "amortization of * intangible|intangibles (assets)"]
  asked: [amortization of intangibles|intangible (assets)]
stock_compensation:
  title: stock-based compensation
  statement: cash_flow
  sign: positive
  tags: [ShareBasedCompensation, AllocatedShareBasedCompensationExpense]
  labels: [(noncash) stock|share|equity (based|award) compensation|comp|payment|pay (expense|cost|charge), stock|share based plans expense|cost]
  asked: [sbc]
capex:
  title: capital expenditure
  statement: cash_flow
  sign: positive
  tags: [PaymentsToAcquirePropertyPlantAndEquipment, PaymentsToAcquireProductiveAssets,
    PurchaseOfPropertyPlantAndEquipmentClassifiedAsInvestingActivities]
  labels:
    - "capital expenditures|spending|investments *"
    - "purchases|additions|payments|acquisition|expenditures|investments * property|premises * equipment *"
    - "property * equipment additions|purchases"
    - "purchases|payments * tangible|fixed (fixed) assets"
  unless: [lease, not yet paid, accrued, unpaid, payable, noncash, proceeds, sale]
  asked:
    - capex
    - cap ex
    - capital expenditures|spending|spend|outlays|investments
    - purchases|additions|payments|outlay|lay|laid|spend|spent|spending|invest|invested|buy|buying|bought|pay|paid ... property (plant) (and) equipment
    - purchases|additions|payments|outlay|lay|laid|spend|spent|spending|invest|invested|buy|buying|bought|pay|paid ... pp and e
    - purchases|additions|payments|outlay|lay|laid|spend|spent|spending|invest|invested|buy|buying|bought|pay|paid ... fixed assets
    - property (plant) (and) equipment additions|purchases
    - pp and e additions|purchases
acquisitions:
  title: acquisitions of businesses
  statement: cash_flow
  sign: positive
  tags: [PaymentsToAcquireBusinessesNetOfCashAcquired]
  labels: [(business) acquisitions, "acquisitions of businesses|subsidiaries|companies *"]
  asked: [acquisitions net of cash (acquired)]
dividends_paid:
  title: dividends paid
  statement: cash_flow
  sign: positive
  tags: [PaymentsOfDividendsCommonStock, PaymentsOfDividends, PaymentsOfOrdinaryDividends, DividendsPaidClassifiedAsFinancingActivities]
  labels:
    - "(common) (stock) (cash) dividends (paid|payments)"
    - "(common) (stock) (cash) dividends (paid) to|on *"
    - "payments of|for (cash) dividends *"
    - equity dividends paid
  unless: [noncontrolling, non controlling, minority, preferred, received]
  not_under: [operating activities, investing activities]
buybacks:
  title: share repurchases
  statement: cash_flow
  sign: positive
  tags: [PaymentsForRepurchaseOfCommonStock, PaymentsForRepurchaseOfEquity]
  labels:
    - "(payments) (for|to) repurchases|purchases (of) * common|treasury|own stock|shares (for) (treasury)"
    - "(common|treasury) stock|shares repurchases|repurchased|acquired|purchases|buybacks (programs)"
    - repurchases|purchases of stock|shares (for) (treasury)
  unless: [withheld, withholding, tax]
  asked:
    - (stock|share) buybacks|repurchases
    - buy|buying|bought back ... stock|shares
    - repurchase|repurchasing|repurchased ... (common) stock|shares
    - stock|shares ... buy|bought back
debt_issued:
  title: proceeds from debt
  statement: cash_flow
  sign: positive
  tags: [ProceedsFromIssuanceOfLongTermDebt, ProceedsFromIssuanceOfDebt]
  labels: [proceeds from (issuance) (of) (long) (term) debt|borrowings (net), issuances of (long) (term) debt, new borrowings]
  asked: [debt issued|issuance, debt ... take|took on, debt ... issue|raise|raised]
debt_repaid:
  title: repayments of debt
  statement: cash_flow
  sign: positive
  tags: [RepaymentsOfLongTermDebt, RepaymentsOfDebt]
  labels: [repayments|payments of (long) (term) debt|borrowings, debt repayments|repaid]
  asked: [much debt ... pay|repay (off|down|back)]
interest_paid:
  title: interest paid
  statement: cash_flow
  sign: positive
  notes: true
  tags: [InterestPaidNet, InterestPaid]
  labels: [(cash) interest paid|payments, "cash paid * for interest (on) (debt)"]
  asked: [cash paid for interest, cash interest, much interest ... pay]
taxes_paid:
  title: income taxes paid
  statement: cash_flow
  sign: positive
  notes: true
  tags: [IncomeTaxesPaidNet, IncomeTaxesPaid]
  labels: [(cash) (income) taxes paid|payments (net), "cash paid * for (income) taxes (net)"]
  asked: [cash paid for (income) taxes, cash taxes, much (income) tax ... pay]
