# The standard metrics, each a formula over the line items. docs/figures.md describes the keys.
# A metric's title also serves as a way to ask for it.

# Margins
gross_margin:
  {title: gross margin, better: higher, unit: percent, formula: gross_profit / revenue, amount: gross_profit, asked: [gross profit margin, gm]}
operating_margin:
  {title: operating margin, better: higher, unit: percent, formula: operating_income / revenue, asked: [operating profit|income margin, ebit|op margin]}
pretax_margin: {title: pretax margin, better: higher, unit: percent, formula: pretax_income / revenue, asked: [pre tax (profit) margin, pretax profit margin]}
net_margin:
  {title: net margin, better: higher, unit: percent, formula: net_income / revenue, asked: [(net) profit|income|earnings margin, bottom line margin, after tax (profit) margin, return on sales]}
ebitda:
  {title: EBITDA, better: higher, formula: operating_income + depreciation_amortization, asked: [earnings before interest tax depreciation and amortization]}
ebitda_margin: {title: EBITDA margin, better: higher, unit: percent, formula: ebitda / revenue}
research_intensity: {title: R&D intensity, unit: percent, formula: research / revenue, asked: [research intensity]}
tax_rate: {title: effective tax rate, unit: percent, formula: income_tax / pretax_income, asked: [(effective) (income) tax rate, etr]}

# Growth
revenue_growth: {title: revenue growth, better: higher, unit: percent, formula: growth(revenue), asked: [(net) sales growth]}
earnings_growth: {title: net income growth, better: higher, unit: percent, formula: growth(net_income), asked: [earnings|profit growth]}
eps_growth: {title: diluted EPS growth, better: higher, unit: percent, formula: growth(eps_diluted), asked: [eps growth]}
revenue_cagr: {title: revenue CAGR, better: higher, unit: percent, formula: cagr(revenue), asked: [sales cagr]}

# Returns
roa: {title: return on assets, better: higher, unit: percent, formula: net_income / mean(assets), asked: [roa, return on (average) (total) assets]}
roe:
  title: return on equity
  better: higher
  unit: percent
  formula: net_income / mean(equity)
  asked: [roe, return on (average) (shareholders|stockholders) equity]
nopat: {title: NOPAT, better: higher, formula: operating_income * (1 - tax_rate), asked: [net operating profit after tax]}
invested_capital: {title: invested capital, formula: total_debt + total_equity - cash}
roic: {title: return on invested capital, better: higher, unit: percent, formula: nopat / mean(invested_capital), asked: [roic]}
capital_employed: {title: capital employed, formula: assets - current_liabilities}
roce: {title: return on capital employed, better: higher, unit: percent, formula: operating_income / capital_employed, asked: [roce]}

# Liquidity
working_capital: {title: working capital, better: higher, formula: current_assets - current_liabilities, asked: [net working capital, nwc]}
current_ratio: {title: current ratio, better: higher, unit: ratio, formula: current_assets / current_liabilities, asked: [working capital ratio]}
quick_ratio:
  title: quick ratio
  better: higher
  unit: ratio
  formula: (cash + optional(short_term_investments) + receivables) / current_liabilities
  asked: [acid test (ratio)]
cash_ratio: {title: cash ratio, better: higher, unit: ratio, formula: cash / current_liabilities}
operating_cash_flow_ratio: {title: operating cash flow ratio, better: higher, unit: ratio, formula: operating_cash_flow / current_liabilities, asked: [ocf ratio]}

# Leverage
total_debt:
  title: total debt
  formula: long_term_debt + optional(short_term_debt) + optional(current_long_term_debt)
  asked: [(gross) debt|borrowings]
net_debt: {title: net debt, better: lower, formula: total_debt - cash}
debt_to_equity: {title: debt to equity, better: lower, unit: ratio, formula: total_debt / equity, asked: [(total) debt to equity ratio, d / e (ratio), gearing (ratio)]}
debt_to_assets: {title: debt to assets, better: lower, unit: ratio, formula: total_debt / assets, asked: [debt to assets ratio, debt ratio]}
net_debt_to_ebitda: {title: net debt to EBITDA, better: lower, unit: ratio, formula: net_debt / ebitda}
equity_ratio: {title: equity ratio, better: higher, unit: ratio, formula: equity / assets}
equity_multiplier: {title: equity multiplier, unit: ratio, formula: assets / equity, asked: [financial leverage (ratio)]}
interest_coverage:
  {title: interest coverage, better: higher, unit: ratio, formula: operating_income / interest_expense, asked: [interest cover|coverage (ratio), times interest earned]}

# Turnover and days
asset_turnover: {title: asset turnover, better: higher, unit: ratio, formula: revenue / mean(assets), asked: [(total) asset turnover|turns (ratio)]}
fixed_asset_turnover: {title: fixed asset turnover, better: higher, unit: ratio, formula: revenue / mean(ppe), asked: [fixed asset turnover ratio]}
inventory_turnover: {title: inventory turnover, better: higher, unit: ratio, formula: cogs / mean(inventory), asked: [inventory|stock turnover|turns (ratio)]}
receivables_turnover:
  {title: receivables turnover, better: higher, unit: ratio, formula: revenue / mean(receivables), asked: [(accounts) receivable turnover|turns (ratio)]}
payables_turnover: {title: payables turnover, unit: ratio, formula: cogs / mean(payables), asked: [(accounts) payable turnover|turns (ratio)]}
dso:
  title: days sales outstanding
  better: lower
  unit: days
  formula: days * mean(receivables) / revenue
  asked: [dso, receivable|debtor|ar days, days (of) sales outstanding]
dio:
  title: days inventory outstanding
  better: lower
  unit: days
  formula: days * mean(inventory) / cogs
  asked: [dio, inventory|stock days, days (sales) (of|in) inventory (outstanding)]
dpo:
  title: days payable outstanding
  unit: days
  formula: days * mean(payables) / cogs
  asked: [dpo, payable|creditor|ap days, days of payables (outstanding)]
cash_conversion_cycle: {title: cash conversion cycle, better: lower, unit: days, formula: dio + dso - dpo, asked: [ccc]}

# Cash
free_cash_flow: {title: free cash flow, better: higher, formula: operating_cash_flow - capex, asked: [fcf, free cashflow]}
fcf_margin: {title: free cash flow margin, better: higher, unit: percent, formula: free_cash_flow / revenue, asked: [fcf margin]}
cash_conversion: {title: cash conversion, better: higher, unit: ratio, formula: operating_cash_flow / net_income, asked: [cash conversion ratio]}
capex_intensity: {title: capex intensity, unit: percent, formula: capex / revenue, asked: [capital intensity]}
payout_ratio: {title: dividend payout ratio, unit: percent, formula: dividends_paid / net_income, asked: [payout ratio]}
retention_ratio: {title: retention ratio, unit: percent, formula: 1 - dividends_paid / net_income, asked: [plowback ratio]}

# Per share
revenue_per_share: {title: revenue per share, better: higher, formula: revenue / diluted_shares, asked: [sales per share]}
fcf_per_share: {title: free cash flow per share, better: higher, formula: free_cash_flow / diluted_shares, asked: [fcf per share]}
book_value_per_share: {title: book value per diluted share, better: higher, formula: equity / diluted_shares, asked: [book value per share, bvps]}
