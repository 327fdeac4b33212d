create table customer (id bigint auto_increment primary key, name varchar(50));
