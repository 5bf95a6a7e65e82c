package plan

// CopyEncoding is one of COPY's three formats.
type CopyEncoding string

// The formats of COPY.
const (
	CopyText   CopyEncoding = "text"
	CopyCSV    CopyEncoding = "csv"
	CopyBinary CopyEncoding = "binary"
)

// CopyFormat is COPY's options, checked and with their defaults filled in.
type CopyFormat struct {
	Encoding                 CopyEncoding
	Delimiter, Quote, Escape byte
	Null                     string
	// Header says that the first line names the columns, and MatchHeader that it must name them rightly.
	Header, MatchHeader bool
	// These are nil, or have one element for each copied column.
	ForceQuote, ForceNotNull, ForceNull []bool
}
