package generate

// choices give a value of any kind, which is T.
var choices = templates(`
	coalesce(<T>, <T>) ;; nullif(<T>, <T>) ;; <greatest|least>(<~T>, <~T>)
	case when <bool> then <T> else <T> end ;; case when <bool> then <T> end
	case <int> when 1 then <T> when 2 then <T> else <T> end`)

// comparisons are conditions on values of any one kind.
var comparisons = templates(`
	(<T> = <T>) ;; (<T> <> <T>) ;; (<T> < <T>) ;; (<T> >= <T>)
	(<T> = <'T>) ;; (<T> <> <'T>) ;; (<T> < <'T>) ;; (<T> <= <'T>) ;; (<T> > <'T>) ;; (<T> >= <'T>) ;; (<'T> < <T>)
	(<T> is null) ;; (<T> is not null) ;; (<T> <is|is not> distinct from <T>)
	(<T> <between|not between|between symmetric> <'T> and <'T>)
	(<T> <in|not in> (<'T>, <'T>, <'T>)) ;; (<T> <in|not in> (<T>, <'T>))
	((<T>, <int>) < (<T>, <int>)) ;; ((<T>, <int>) <=|!=> (<T>, <int>))`)

var connectives = templates(`(<bool> and <bool>) ;; (<bool> or <bool>) ;; (<bool> or <bool>) ;; (not <bool>) ;; (<bool> is <true|not true|false|not false|unknown>)`)

// operations holds the functions, operators and casts that give each kind.
var operations = map[string][]template{
	"int": templates(`
		(<int> <+|-> <int>) ;; (<int> <+|-|*> <1|2|3>) ;; (<int> </|%> <2|3|-2>) ;; (<int> </|%> nullif(<int>, 0)) ;; (- <int>) ;; abs(<int>)
		(<smallint> + <int>) ;; <smallint>::int ;; (<bigint> % 1000)::int ;; <bool>::int ;; (<int> <&|#> <int>)
		finite <decimal>::int ;; finite <real>::int ;; finite (<date> - <date>)
		<length|octet_length|ascii>(<text>) ;; length(<char>) ;; length(<bytea>) ;; strpos(<text>, <text>) ;; (<ints>)[<int>]
		num_nulls(<int>, <text>) ;; cardinality(<ints>) ;; array_length(<texts>, 1) ;; array_position(<ints>, <int>)`),
	"smallint": templates(`(<smallint> <+|-> <smallint>) ;; (<int> % 100)::smallint ;; abs(<smallint>)`),
	"bigint": templates(`
		(<bigint> <+|-> <bigint>) ;; (<bigint> <+|-> <int>) ;; (<bigint> </|%> <2|7|-3>) ;; <int>::bigint ;; (<int>::bigint * <smallint>)
		finite <numeric>::bigint ;; finite <float>::bigint`),
	"real": templates(`(<real> <+|-|*> <real>) ;; <int>::real ;; <decimal>::real ;; <float>::real ;; abs(<real>)`),
	"float": templates(`
		(<float> <+|-|*> <float>) ;; (<float> <+|*> <int>) ;; (<float> / <3|0.1|-2>) ;; (<real> * <decimal>) ;; (- <float>)
		<int>::float8 ;; <bigint>::float8 ;; <real>::float8 ;; <numeric>::float8 ;; <decimal>::float8
		<abs|floor|ceil|round|trunc|sign>(<float>) ;; sqrt(abs(<float>))
		date_part('<epoch|hour|dow|year>', <timestamptz>) ;; date_part('<epoch|day>', <interval>)`),
	"decimal": templates(`(<decimal> <+|-|*> <decimal>)::numeric(12,2) ;; <int>::numeric(12,2) ;; finite <numeric>::numeric(12,2) ;; finite <real>::numeric(12,2)`),
	"numeric": templates(`
		(<numeric> <+|-|*> <numeric>) ;; (<decimal> <+|-|*> <decimal>) ;; (<decimal> <+|*> <int>) ;; (<int> * <0.5|1.10>) ;; (<numeric> + <decimal>)
		(<decimal> </|%> <3|0.7>) ;; (<numeric> </|%> nullif(<numeric>, 0)) ;; <bigint>::numeric ;; <decimal>::numeric ;; finite <float>::numeric
		<round|trunc>(<decimal>, <0|1|3|-1>) ;; <round|trunc>(<numeric>, <0|2>) ;; <abs|floor|ceil|sign|round>(<decimal>) ;; <abs|floor|ceil>(<numeric>)
		finite extract(<epoch|year|month|day|hour|dow|week|second> from <timestamptz>) ;; finite extract(<epoch|doy|minute|quarter> from <timestamp>)
		finite extract(<year|isodow|epoch> from <date>) ;; extract(<epoch|hour> from <interval>) ;; extract(<hour|second> from <time>)
		finite floor(extract(epoch from <timestamptz>) / <3600|86400>)`),
	"text": templates(`
		(<text> || <text>) ;; (<text> || <int>) ;; (<varchar> || <char>) ;; <upper|lower|btrim|rtrim|reverse|initcap|md5>(<text>) ;; upper(<varchar>)
		<left|right>(<text>, <int>) ;; substr(<text>, <int>, 2) ;; replace(<text>, 'a', <text>) ;; lpad(<text>, 3, '*') ;; split_part(<text>, ',', 1)
		concat(<text>, <decimal>, <bool>) ;; concat_ws('-', <int>, <char>, <date>) ;; encode(<bytea>, 'hex') ;; (<texts>)[<int>]
		<varchar>::text ;; <char>::text ;; <int>::text ;; <numeric>::text ;; <decimal>::text ;; <float>::text ;; <real>::text ;; <bool>::text
		<date>::text ;; <timestamptz>::text ;; <interval>::text ;; <uuid>::text ;; <jsonb>::text ;; <json>::text ;; <ints>::text
		(<jsonb> ->> '<a|b>') ;; (<json> ->> 'a') ;; (<jsonb> #>> '{a,b}') ;; jsonb_typeof(<jsonb>) ;; array_to_string(<texts>, ',', '*')`),
	"varchar": templates(`<text>::varchar(6) ;; <char>::varchar(6) ;; <int>::varchar(6)`),
	"char":    templates(`<text>::char(3) ;; <varchar>::char(3)`),
	"bytea":   templates(`(<bytea> || <bytea>) ;; substr(<bytea>, 2)`),
	"bool": templates(`
		(<text> <like|not like|ilike> '<a%|%b|_|%a%|A_|a\%%|%>') ;; (<char> like '<a%|a|a__>') ;; (<varchar> like '<a%|a_>') ;; starts_with(<text>, <text>)
		(<int> = <bigint>) ;; (<smallint> < <int>) ;; (<int> < <2.5|1.0|3000000000>) ;; (<int> = <numeric>) ;; (<decimal> = <numeric>) ;; (<decimal> >= <1.095|2|2.500>)
		(<real> < <float>) ;; (<real> = <0.5|0.1>) ;; (<float> = <int>) ;; (<bigint> > <float>) ;; (<float> <= <decimal>)
		(<varchar> = <text>) ;; (<char> = <text>) ;; (<char> = <varchar>)
		(<int> = any(<ints>)) ;; (<int> <> all(<ints>)) ;; (<int> < any(<ints>)) ;; (<text> = any(<texts>))
		(<date> <= <timestamp>) ;; (<timestamp> < <timestamptz>) ;; (<timestamptz> >= <date>) ;; isfinite(<timestamptz>)
		(<ints> && <ints>) ;; (<texts> @> <texts>) ;; (<jsonb> @> <jsonb>) ;; (<jsonb> ? <text>)`),
	"date": templates(`(<date> <+|-> <smallint>) ;; <timestamp>::date ;; <timestamptz>::date`),
	"time": templates(`(<time> <+|-> <interval>) ;; <timestamp>::time ;; <timestamptz>::time`),
	"timestamp": templates(`
		(<timestamp> <+|-> <interval>) ;; (<date> + <time>) ;; (<date> + <interval>) ;; <date>::timestamp ;; <timestamptz>::timestamp
		date_trunc('<hour|day|week|month>', <timestamp>) ;; (<timestamptz> at time zone '<UTC|Europe/Berlin|America/New_York>')`),
	"timestamptz": templates(`
		(<timestamptz> <+|-> <interval>) ;; <timestamp>::timestamptz ;; <date>::timestamptz ;; date_trunc('<hour|day|week|month|year>', <timestamptz>)
		(<timestamp> at time zone '<UTC|Europe/Berlin|America/New_York>') ;; finite date_bin('<15 min|1 day>', <timestamptz>, '2000-01-01Z')`),
	"interval": templates(`
		(<interval> <+|-> <interval>) ;; (<interval> <*|/> <2|1.5>) ;; (- <interval>) ;; (<time> - <time>) ;; justify_hours(<interval>)
		finite (<timestamp> - <timestamp>) ;; finite (<timestamptz> - <timestamptz>) ;; finite age(<timestamp>, <timestamp>)`),
	"uuid": templates(`md5(<text>)::uuid`),
	"jsonb": templates(`
		(<jsonb> -> <'a'|'b'|0|-1>) ;; (<jsonb> || <jsonb>) ;; to_jsonb(<text>) ;; to_jsonb(<ints>)
		jsonb_build_object('a', <int>, 'b', <timestamptz>)`),
	"json":  templates(`<jsonb>::json ;; (<json> -> 'a') ;; json_build_array(<numeric>, <char>)`),
	"ints":  templates(`(array[<int>, <int>]) ;; (<ints> || <ints>) ;; array_append(<ints>, <int>) ;; array_remove(<ints>, <int>) ;; ((<ints>)[1:<int>])`),
	"texts": templates(`(array[<text>, <text>]) ;; <ints>::text[] ;; string_to_array(<text>, ',')`),
}

// pruners are the conditions from which an operator may tell that a partition is not needed.
var pruners = templates(`
	(<!timestamptz> >= <'timestamptz> and <1> < <'timestamptz>) ;; (<!timestamptz> < <'timestamp>) ;; (<!timestamptz> >= <'date>::date)
	(<!timestamptz> <=|!=> <'timestamptz>) ;; (<!timestamptz>::date = <'date>) ;; (date_trunc('<day|month>', <!timestamptz>) >= <'date>)
	(<!timestamptz> > <'timestamptz>::timestamptz - <'interval>::interval) ;; (<!timestamptz> + <'interval>::interval <= <'timestamptz>)
	(<!timestamp> <between|not between> <'timestamp> and <'timestamp>) ;; (<!timestamp> <= <'timestamptz>::timestamptz) ;; (<!timestamp> > <'date>::date)
	(<!timestamp> in (<'timestamp>, <'timestamp>)) ;; (<!timestamp>::date <= <'date>) ;; (<!timestamp> < <'timestamp> or <1> is null)`)

// aggregates holds the calls that give each kind. Their results are settled afterwards where they need to be.
var aggregates = map[string][]template{
	"int":      templates(`<min|max|bit_or|bit_and>(<int>)`),
	"smallint": templates(`<min|max>(<smallint>)`),
	"bigint":   templates(`count(*) ;; count(*) ;; count(<T>) ;; sum(<int>) ;; sum(<smallint>) ;; <min|max>(<bigint>)`),
	"real":     templates(`<min|max>(<real>) ;; sum(<!real>)`),
	"float":    templates(`<min|max>(<float>) ;; <sum|avg>(<!float>) ;; avg(<!real>)`),
	"decimal":  templates(`<min|max>(<decimal>)`),
	"numeric": templates(`
		<min|max>(<numeric>) ;; <sum|avg>(<numeric>) ;; <sum|avg>(<decimal>) ;; <sum|avg>(<bigint>) ;; avg(<int>)
		<var_pop|var_samp|stddev|stddev_pop>(<int>) ;; <variance|stddev_pop>(<decimal>)`),
	"text":        templates(`<min|max>(<text>) ;; <min|max>(<varchar>)`),
	"char":        templates(`<min|max>(<char>)`),
	"bool":        templates(`<bool_and|bool_or|every>(<bool>)`),
	"date":        templates(`<min|max>(<date>)`),
	"time":        templates(`<min|max>(<time>)`),
	"timestamp":   templates(`<min|max>(<timestamp>)`),
	"timestamptz": templates(`<min|max>(<timestamptz>)`),
	"interval":    templates(`<min|max>(<interval>) ;; <sum|avg>(<interval>)`),
	"ints":        templates(`<min|max>(<ints>)`),
	"texts":       templates(`<min|max>(<texts>)`),
}

// groupAggregates are the calls that a window cannot make.
var groupAggregates = map[string][]template{
	"int":     templates(`mode() within group (order by <int>)`),
	"bigint":  templates(`count(distinct <T>) ;; count(distinct <T>) ;; sum(distinct <int>)`),
	"numeric": templates(`<sum|avg>(distinct <~numeric>) ;; <sum|avg>(distinct <decimal>)`),
	"float":   templates(`percentile_cont(<0.5|0.25>) within group (order by <int>)`),
	"text": templates(`
		string_agg(<text>, ',' order by <1> <asc|desc>) ;; string_agg(distinct <text>, '' order by <1>) ;; string_agg(<text>, '/' order by <T> desc, <1>)
		percentile_disc(<0|0.5|0.9>) within group (order by <text> <asc|desc>)`),
	"ints":  templates(`array_agg(<int> order by <1> <asc|desc|nulls first>) ;; array_agg(distinct <int> order by <1>) ;; array_agg(<int> order by <T>, <1>)`),
	"texts": templates(`array_agg(<text> order by <1> <asc|desc nulls last>)`),
}

var spreads = templates(`<var_pop|var_samp|stddev|stddev_pop>(<!float>)`)

// setFunctions holds the calls that give rows of each kind.
var setFunctions = map[string][]template{
	"int":       templates(`generate_series(1, <int> % 4) ;; generate_series(<smallint> % 3, 0, -1) ;; generate_series(0, <1|3>) ;; unnest(<ints>)`),
	"text":      templates(`unnest(<texts>) ;; jsonb_array_elements_text('[]' || <jsonb>)`),
	"timestamp": templates(`generate_series('2026-03-07'::timestamp, '2026-03-09', '<1 day|20 hours>')`),
}
