select * from {{ source('till', 'credit') }}
