"""The months in English, German, French, Spanish, Portuguese, Italian and Dutch."""

from rapier.labels.folding import fold

# Not the calendar module's names, which follow the locale.
_NAMES = (
    "jan january januar jänner janvier janv enero ene janeiro gennaio januari",
    "feb february februar février févr febrero fevereiro fev febbraio februari",
    "mar march märz mär mrz mars marzo março maart mrt",
    "apr april avril avr abril abr aprile",
    "may mai mayo maio maggio mei",
    "jun june juni juin junio junho giugno",
    "jul july juli juillet juil julio julho luglio",
    "aug august août agosto augustus",
    "sep sept september septembre septiembre setembro settembre",
    "oct october oktober okt octobre octubre outubro ottobre",
    "nov november novembre noviembre novembro",
    "dec december dezember dez décembre déc diciembre dic dezembro dicembre",
)

MONTHS = {fold(name): month for month, names in enumerate(_NAMES, 1) for name in names.split()}
