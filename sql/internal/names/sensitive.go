package names

import (
	"slices"
	"strings"
	"unicode"
)

// Names are compared without their separators, so that birth_date, BirthDate
// and birthdate are one.
var (
	// strongTerms mark a name wherever they stand in it.
	strongTerms = strings.Fields(`
		password passwd passphrase passcode passwort contraseña motdepasse
		apikey accesskey secretkey privatekey encryptionkey signingkey sessionkey licensekey authkey authcode masterkey sshkey
		accesstoken refreshtoken authtoken apitoken sessiontoken resettoken clientsecret
		securityanswer securitycode recoverycode backupcode
		creditcard debitcard cardnumber cardnum ccnumber bankaccount bankacct routingnumber
		socialsecurity nationalid nationalinsurance socialinsurance passport taxpayerid
		driverlicense driverslicense driverlicence drivinglicence
		email courriel phone telefon teléfono téléphone whatsapp
		homeaddress homeaddr residentialaddress privateaddress personaladdress
		birthdate birthday dateofbirth birthyear yearofbirth geburtsdatum nacimiento naissance
		salary salaries salario salaire gehalt remuneration`)
	// lookalikes hold a strong term by chance.
	lookalikes = strings.NewReplacer("iphone", "", "smartphone", "", "headphone", "", "earphone", "", "microphone", "",
		"saxophone", "", "phonetic", "", "phoneme", "", "voicemail", "")
	// short terms count only as a whole word, or two words side by side.
	short = NewSet(`
		pwd pw passhash pwhash pwdhash salt secret secrets token credential credentials otp totp pin jwt
		cardno ccnum pan cvv cvc iban accountnumber accountno acctno acctnum acctnumber bankacc routingno sortcode
		ssn sin nino ninumber ninum tin taxid taxnumber aadhaar cpf dni bsn nhsnumber
		mail correo tel mobile cell fax msisdn contactnumber contactno
		dob birth born
		pay wage wages bonus compensation hourlyrate payrate annualincome
		totalcomp basecomp annualcomp cashcomp targetcomp equitycomp variablecomp compamount`)

	// A name that starts or ends in one of these describes the sensitive
	// thing without holding it: has_password, email_opt_in, token_count.
	describingFirst = NewSet(`is has num n count no uses allow allows wants`)
	describingLast  = NewSet(`
		count cnt type kind status state flag enabled verified confirmed valid required consent optin optout in out
		sent opened opens clicked clicks bounced subscribed unsubscribed at on expires expiry
		id ids method provider brand model name campaign template subject channel frequency period currency
		place city country usage limit length cost price sales revenue orders users sessions visits share points app os`)
	// One that ends in these counts or measures it, unless it is pay: birth_rate,
	// phone_calls and email_open_rate, but not wage_rate.
	measuringLast = NewSet(`rate rates ratio pct percent percentage ctr score volume total totals calls minutes duration
		sends bounces replies views conversions signups leads downloads installs attempts resets tickets traffic spend`)
	payWords = NewSet(`salary salaries pay wage wages bonus compensation comp remuneration income salario salaire gehalt`)
	dated    = NewSet(`date time day month year`)

	// In a table about pay, the amounts are the pay.
	payTables  = NewSet(`payroll payrolls salary salaries payslip payslips paycheck paychecks wages compensation bonuses`)
	payAmounts = NewSet(`amount gross net total rate base value`)
)

// Sensitive reports whether a column's name suggests a secret, a card or
// national number, an email address, a phone number, a home address, a birth date or pay.
func Sensitive(table, column string) bool {
	words := split(column)
	if len(words) == 0 {
		return false
	}
	if hasAny(words, payAmounts) && hasAny(split(table), payTables) {
		return true
	}
	last := len(words) - 1
	if !marks(words) {
		return false
	}
	if last == 0 {
		return true
	}
	if describingFirst[words[0]] && words[1] != "tel" {
		return false
	}
	// The last word may complete the term, as in national_id, or say when, as
	// in pay_date. Only a birth's date is itself the secret.
	if describingLast[words[last]] || dated[words[last]] || measuringLast[words[last]] && !hasAny(words, payWords) {
		return !marks(words[:last]) || isBirthDate(words) || words[last] == "id" && isIdentity(words[last-1])
	}
	return true
}

func isBirthDate(words []string) bool {
	last := words[len(words)-1]
	return (slices.Contains(words, "birth") || slices.Contains(words, "born")) && (dated[last] || last == "on" || last == "at")
}

// isIdentity tells email_id and passport_id, which are the thing itself, from
// keys such as phone_id.
func isIdentity(word string) bool { return word == "email" || word == "mail" || word == "passport" }

func marks(words []string) bool {
	joined := lookalikes.Replace(strings.Join(words, ""))
	if slices.ContainsFunc(strongTerms, func(term string) bool { return strings.Contains(joined, term) }) {
		return true
	}
	for i, word := range words {
		if short[word] || i > 0 && short[words[i-1]+word] {
			return true
		}
	}
	return false
}

func hasAny(words []string, set Set) bool {
	return slices.ContainsFunc(words, func(word string) bool { return set[word] })
}

// split cuts a name into lower-case words, at anything but a letter and where
// a capital starts one: "userSSNHash2" is user, ssn, hash.
func split(name string) []string {
	var words []string
	for field := range strings.FieldsFuncSeq(name, func(r rune) bool { return !unicode.IsLetter(r) }) {
		letters, start := []rune(field), 0
		for i := 1; i < len(letters); i++ {
			endsCapitals := i+1 < len(letters) && unicode.IsLower(letters[i+1])
			if unicode.IsUpper(letters[i]) && (unicode.IsLower(letters[i-1]) || endsCapitals) {
				words, start = append(words, strings.ToLower(string(letters[start:i]))), i
			}
		}
		words = append(words, strings.ToLower(string(letters[start:])))
	}
	return words
}
