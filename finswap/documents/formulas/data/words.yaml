# The words of a question that are no line item. A word that is in none of these lists may narrow the
# question ("revenue from licensing"), so never add the name of a product, a place or a kind of
# adjustment. Plurals need no entry.

# A question with one line item, and otherwise only these words, is answered with no model.
plain: >-
  a an the this that it its their they there we our us i me my you your is are was were be been do does did has have had
  will would can could s d ll m re ve what whats how much many of in on at for from to with by as during according
  so then now just only also exactly precisely roughly approximately overall total consolidated reported stated gaap ifrs actual
  annual fiscal financial year period end ended ending close closing date full
  firm company please pls plz kindly thanks thank hi hey hello ok okay
  tell give show find get provide state report list quote fetch grab pull extract look up check confirm know need want like
  calculate compute determine figure answer amount number value level size line balance dollar usd
  stand stood come came big large high make earn generate bring take post record book recognize recognise disclose carry hold
  spend spent pay paid incur declare declared
  filing document file statement sheet attached uploaded based using

# These are no names either, but a model must judge whether they matter.
neutral: >-
  these those itself them he she his her yours one here being am done doing having should shall may might must t let
  per within into onto out off about around across through throughout regarding concerning via under upon toward towards
  again still even yet too very really actually approx simply basically altogether all whole entire
  group wide companywide worldwide global unadjusted official final headline plain simple exact precise specific raw correct right
  audited unaudited published own yearly closed day time moment point
  business corporation enterprise entity issuer filer registrant organization management
  thx cheers dear sorry well oh um hmm yo alright sure quick quickly briefly fast asap urgent today tomorrow tonight
  got cite retrieve return looking lookup checking verify remind wanted love help say said says share read note see identify locate
  work working derive respond reply ask asked asking wonder wondering curious interested trying try advise
  send drop type write put enter fill dig supply indicate specify output print mind able hoping recall remember forgot
  sum item entry result data info information detail metric measure ratio subtotal
  money worth basis term standing sit sat sitting coming land landed amounted totaled totalled reach reached hit small low tally
  made making earned generated generating brought took taken posted recorded booked recognized recognised disclosed
  showed shown showing listed appear carried carrying held holding spending paying payment payout incurred
  expense expensed cost charge charged outlay invest invested produce produced deliver delivered achieve achieved log logged
  rack racked rake raked ring rang pulled run ran go went gone going turn turned use used provided given finish finished
  hand handed returned distribute distributed shell shelled devote devoted allocate allocated set aside tied owe owed keep kept
  doc account table page section pdf form sec release above below source relying rely referring refer reference following face
  shareholder stockholder investor owner holder common
  question query task context homework exam spreadsheet excel english dupont dcf
  analyst auditor accountant student banker journalist reporter officer ceo cfo act acting pretend imagine assume suppose
  if when while because since but or no not nothing else any some thing something anything everything way kind sort bit whose such once alone
  commentary explanation units format sign signed positive negative

# These ask for arithmetic, or define something. A model then writes the formula.
arithmetic: >-
  and plus minus less add added adding subtract subtracted subtracting deduct deducted deducting divide divided dividing over times
  multiply multiplied multiple x combine combined together aggregate cumulative both each between versus vs against compare compared
  comparison comparing relative than more higher lower larger smaller bigger greater fewer exceed exceeded difference differ gap spread delta variance
  change changed changing move moved movement shift shifted swing swung increase increased decrease decreased rise rose risen fall fell fallen
  decline declined drop dropped grow grew grown growth growing shrink shrank expand expanded improve improved climb climbed jump jumped down
  faster slower rate pace cagr compound compounded annualized average averaged avg mean midpoint half halve percent percentage pct proportion
  portion fraction cent margin cover covered coverage net after before excluding exclude including include without left leftover remain remained remaining
  every represent represented consume consumed absorb absorbed eat ate eaten convert converted express expressed absolute
  define defined definition meaning formula equal calculated computed measured treat where opening beginning start starting back
  yoy two three four five

# These hint at prose. With no formula for it, the question goes to the passages.
prose: >-
  why explain describe summarize summarise discuss outline drove driven driver cause caused reason risk policy strategy outlook guidance
  factor affect affected impact who

# These narrow a question wherever they stand, and a row must have them.
narrowing: >-
  adjusted nongaap organic forma forecast forecasted expected projected projection estimated budgeted
  domestic foreign international overseas abroad comparable underlying normalized recurring trailing ttm ltm monthly

# These say that a part of the company is meant. Its name must be in a row, but they need not be.
parts: >-
  segment division unit region subsidiary brand category geography country market branch arm
