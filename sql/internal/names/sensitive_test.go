package names

import (
	"strings"
	"testing"
)

func TestSensitive(t *testing.T) {
	for want, columns := range map[bool]string{
		true: `password password_hash pwd hashedPassword api_key reset_token token client_secret card_number credit_card cvv IBAN
			ssn userSSN national_id passport_no tax_id email Email e_mail email_address email_id billing_email custemail email2
			phone HomePhone phone_number mobile mobile_no fax birth_date BirthDate date_of_birth dob birthday birth_year
			salary base_salary hourly_rate wage pay base_pay bonus payroll.amount salaries.gross
			total_comp bank_acct acct_no ni_number auth_key home_address HomeAddressLine1 wage_rate salary_total bonus_pct`,
		false: `id name amount total company payment payment_date pay_date pay_method paypal_fee payroll.paid_on
			email_opt_in email_verified emails_sent has_password password_changed_at token_count input_tokens max_tokens
			phone_id phone_model iphone_units headphones mobile_sessions birth_country hotel shipping business japan spinner
			salary_currency email_open_rate phone_calls birth_rate email_bounces mobile_traffic password_resets comp_set store_address author_key`,
	} {
		for name := range strings.FieldsSeq(columns) {
			table, column, qualified := strings.Cut(name, ".")
			if !qualified {
				table, column = "orders", name
			}
			if Sensitive(table, column) != want {
				t.Errorf("Sensitive(%s) = %t", name, !want)
			}
		}
	}
}
