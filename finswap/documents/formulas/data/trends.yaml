# The words of trends, comparisons and rankings. Patterns are written as in items.yaml.

# What a question wants to know. The longest pattern wins, and its words are then set aside.
cues:
  # How a figure moved
  up:
    - increase|increased|increasing|rise|rose|risen|rising|grow|grew|grown|growing|climb|climbed|climbing
    - expand|expanded|expanding|expansion|widen|widened|widening|jump|jumped|raised|raise|boost|boosted
    - up|upward|uptick|uptrend|gained|surge|surged
    - add|added to
    - added
    - build|built|step|stepped|ramp|ramped|pick|picked|tick|ticked up
  down:
    - decrease|decreased|decreasing|fall|fell|fallen|falling|decline|declined|declining|drop|dropped|dropping
    - shrink|shrank|shrunk|shrinking|narrow|narrowed|narrowing|contracted|contracting|contraction
    - reduce|reduced|reducing|reduction|cut|lowered|slip|slipped|slipping|dip|dipped|compress|compressed|compression|squeezed
    - down|downward|downtrend
    - pay|paid|paying|run|ran|scale|scaled down
    - cut|scale|scaled back
  better: [improve|improved|improving|improvement|better|strengthen|strengthened|strengthening|stronger|healthier]
  worse: [worsen|worsened|worsening|worse|deteriorate|deteriorated|deteriorating|deterioration|weaken|weakened|weakening|weaker|erode|eroded|eroding]
  change: [change|changed|changing|move|moved|moving|movement|differ|different]
  stable: [stable|steady|consistent|stability|consistency]
  flat: [flat|unchanged, stay|stayed|remain|remained the same]
  volatile: [volatile|unstable|erratic|inconsistent|fluctuate|fluctuated|fluctuating]
  always: [consistently|steadily|continuously|always, every (single) year, in each year, year after year]
  growth: [growth (rate)]
  faster: [faster|accelerate|accelerated|accelerating|outpace|outpaced|outgrow|outgrew, speed|sped|speeding up, more quickly]
  slower: [slower|decelerate|decelerated|decelerating, slow|slowed|slowing (down), more slowly]

  # Where it stands
  more: [higher|larger|bigger|greater|more|wider]
  less: [lower|smaller|less|fewer|thinner|narrower]
  exceeds: [exceed|exceeded|exceeding|above|surpass|surpassed|outweigh|beat]
  covers: [(enough|sufficient) (to) cover|covered]
  below: [below, fall|fell short of]
  positive: [positive]
  negative: [negative]
  profit: [profitable, make|made|making|turn|turned|earn|earned|post|posted|report|reported a (net) profit, make|made|making money, in the black]
  loss: [unprofitable|lossmaking, loss making, make|made|making|post|posted|report|reported|run|ran|running|have|had|incur (at) a (net) loss, lose|lost|losing money, in the red]
  opinion: [healthy|unhealthy|strong|weak|good|bad|poor|solid|sound|adequate|safe|comfortable|high|low|highly|heavily|excessive|worrying|sustainable|reasonable, too much]
  compare: [compare|comparison|comparing, stack|stacked up]

  # Over which periods
  run:
    - trend|trended|trending|history|historical|historically|trajectory|evolve|evolved|evolution|developed|progression|progressed
    - chart|plot|graph
    - over|through|across time
    - over|across|through the years
    - over|in|for|across|during (the) recent years
    - over|in|for|across|during the last|past few|several years
    - over|in|for|across all (the) (available|reported) years|periods (available|shown|reported)
    - year by year
    - by|each year
    - multi year
    - time series
    - track record
    - been happening
  quarters: [quarter by quarter, by|each quarter, over|in|for|across (the) recent quarters, over|in|for|across the last|past few|several quarters]

  # Which comes first
  most: [largest|biggest|highest|greatest|most|top|peak|peaked|widest|steepest|sharpest|leading|maximum|longest, best|top selling]
  least: [smallest|lowest|least|fewest|thinnest|minimum|shortest]
  fastest: [fastest|quickest]
  slowest: [slowest]
  best: [best|strongest|healthiest]
  worst: [worst|weakest|poorest]
  performs: [perform|performed|performing|performer|performance|fare|fared]
  share: [account|accounted for, make|made up]
  rank: [(from) largest|biggest|highest to smallest|lowest, rank|ranked|ranking|sort|sorted, break|broken|breaks down, breakdown|split|mix]

  # Among what
  segment: [(reportable|reporting|operating|business) segment|division, business unit|line|area, line of business, part of the business|company]
  region: [(geographic|geographical) region|geography, geographic|geographical area|market|segment, geographically]
  country: [country]
  product: [(product|service|revenue|merchandise) category, product (line|group|type|family), revenue stream|source, source of revenue]
  year: [which|what (fiscal|financial) year, which of the (fiscal) years]
  quarter: [which|what (fiscal) quarter]
  company: [which (of) (the|these) (two|three|four) company, which firm]
  activity: [(cash) (flow) activity, (three) cash flow category|section|type]

  # Not cues, though they hold a cue's word
  kept:
    - top line
    - most recent|recently
    - operating|investing|financing activity
    - cost of (the) product
    - product development|sales|revenue
    - look|pull|looking|bring up
    - interest cover
    - raise|raised (new|more|any) debt|cash|equity|capital

# Besides the `plain` words of words.yaml, a question may have only these. With any other, it is left to a model.
harmless: >-
  x y and or than since between over versus vs against compared relative across through within among amongst about per
  yoy qoq sequentially annually yearly ago earlier prior previous last past latest recent recently currently
  now lately still any all each both these those which when who whose where whether if one name enough sufficient maintain maintained load indicate suggest clear important
  go goes went gone going got getting gotten become became becoming stay stayed staying remain remained keep kept
  see saw seen experience experienced showed shown showing looked looking manage managed able achieve achieved deliver delivered
  made making generated generating brought earned posted recorded produce produced contribute contributed contributor held run
  really actually generally broadly fairly relatively reasonably quite pretty
  profile position picture situation direction terms basis data business group table result metric measure mentioned listed
  happen happened happening done doing like let wonder wondering curious quick quickly briefly use walk out being firm

# Words that may follow a cost's name without making it another thing.
spending: spending expense cost outlay charge

# What to measure when a question names a subject and no figure. A ranking takes the first.
groups:
  (profit) margin|profitability: [net_margin, operating_margin, gross_margin]
  liquidity|liquid: [current_ratio, quick_ratio]
  leverage|leveraged|indebted|geared: [debt_to_equity]
  capital|asset intensive|heavy|light: [capex_intensity, fixed_asset_turnover, roa]
  cash flow|generation: [operating_cash_flow, free_cash_flow]

# "The largest liability" is among the rows that add up to this item.
wholes:
  current asset: current_assets
  current liability: current_liabilities
  (single) asset: assets
  (single) liability: liabilities
  operating expense|cost: operating_expenses
  (single) expense|cost (item): total_costs

# The names of places. A table whose rows are mostly these is by region.
regions: >-
  america americas europe european asia asian pacific africa emea apac amea latam oceania nordic benelux iberia caribbean
  international domestic foreign overseas world countries east west north south northern southern eastern western midwest emerging
countries: >-
  usa canada canadian mexico brazil argentina chile colombia peru kingdom uk britain ireland germany france italy spain portugal netherlands
  belgium luxembourg switzerland austria sweden norway denmark finland poland russia turkey israel egypt nigeria china japan korea
  taiwan india singapore malaysia indonesia thailand vietnam philippines australia zealand
beside_places: >-
  the of and rest other all than non outside excluding including greater latin middle central united states republic mainland new
  developed developing market operation region area segment total
