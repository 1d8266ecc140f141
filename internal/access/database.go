package access

// IsDeniedAllOf reports whether one deny pattern closes a whole database to p.
func (p Principal) IsDeniedAllOf(database string) bool {
	// Only a wildcard matches these names.
	verdict, _ := p.Check(Object{Database: database, Schema: "\x00", Table: "\x00"}, false)
	return verdict == Denied
}
